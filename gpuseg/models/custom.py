"""A user's own model."""

import math
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from ..backends.protocol import Array
from ..image.arrays import upload
from ..image.picture import Picture, measured_once
from ..image.problem import Problem
from .base import Model
from .energy import Criterion, Energy, Evidence, self_scaling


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

    has_bounded_reach = False
    knows_side = True

    def energy(self, problem: Problem, start: Array) -> Energy:
        criterion = _UserCriterion(self.model)
        if not problem.backend.xp.isfinite(criterion.evidence(problem.picture, start).force).all():
            raise ValueError("model.force returned NaN or infinite values")
        return self_scaling(criterion, problem.picture)


@dataclass(frozen=True)
class _UserCriterion(Criterion):
    """The user's method both fits and applies."""

    model: UserModel

    follows_mask = True

    @property
    def reach(self) -> float:
        return math.inf

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        xp = picture.backend.xp
        # Copies, so that whatever the model does, it harms neither the caller's image nor the run.
        force = self.model.force(_as_given(picture).copy(), mask.copy(), xp)
        if getattr(force, "shape", None) != picture.shape:
            raise ValueError(
                f"model.force must return an array of shape {picture.shape}, "
                f"not {getattr(force, 'shape', force)}"
            )
        return Evidence(upload(force, picture.backend, "float32"))


@measured_once
def _as_given(picture: Picture) -> Array:
    xp, pixels = picture.backend.xp, picture.raw
    if not picture.complete:
        # One NaN would spoil every statistic of a model that knows nothing of labels.
        typical = picture.backend.asarray(picture.sample(pixels).pixels.mean(1).astype(pixels.dtype))
        pixels = xp.where(picture.counted, pixels, typical.reshape(-1, *[1] * len(picture.shape)))
    return xp.moveaxis(pixels, 0, -1) if picture.has_channels else pixels[0]


def as_given(model: Any) -> Any:
    """What a result reports: the caller's own object, and not its wrapper."""
    return model.model if isinstance(model, Custom) else model
