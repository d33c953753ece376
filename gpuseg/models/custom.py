"""A user's own model."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from ..backends.protocol import Array
from ..engine.energy import Energy, Evidence, self_scaling
from ..image.problem import Problem
from .base import Model


@runtime_checkable
class UserModel(Protocol):
    """All that a model of one's own needs."""

    def force(self, image: Any, mask: Any, xp: Any) -> Any:
        """Return each pixel's cost of being object: negative where it looks like the inside of `mask`.

        `image` has the caller's values as floats, with any channels last, and `xp` is its array
        module, NumPy or CuPy. The force's scale does not matter.
        """


@dataclass(frozen=True)
class Custom(Model):
    model: UserModel

    def energy(self, problem: Problem, start: Array) -> Energy:
        xp = problem.backend.xp
        pixels = problem.raw
        if not problem.complete:
            # One NaN would spoil every statistic of a model that knows nothing of labels.
            typical = problem.backend.asarray(problem.sample(pixels).pixels.mean(1).astype(pixels.dtype))
            pixels = xp.where(problem.counted, pixels, typical.reshape(-1, *[1] * len(problem.shape)))
        image = xp.moveaxis(pixels, 0, -1) if problem.has_channels else pixels[0]

        def evidence(mask: Array) -> Evidence:
            # Copies, so that whatever the model does, it harms neither the caller's image nor the run.
            force = self.model.force(image.copy(), mask.copy(), xp)
            if getattr(force, "shape", None) != problem.shape:
                raise ValueError(
                    f"model.force must return an array of shape {problem.shape}, "
                    f"not {getattr(force, 'shape', force)}"
                )
            return Evidence(xp.ascontiguousarray(force, "float32"))

        if not xp.isfinite(evidence(start).force).all():
            raise ValueError("model.force returned NaN or infinite values")
        return self_scaling(evidence, problem.dimensions)
