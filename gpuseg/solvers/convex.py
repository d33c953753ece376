"""The convex relaxation of the boundary problem, solved by primal-dual steps."""

import math
from dataclasses import dataclass, replace

from ..backends.protocol import Array, Faces
from ..checks import check_integer, check_number
from ..engine.energy import Stage
from ..image.pixels import Pixels
from .protocol import Front

PRIMAL_STEP = 0.35
STRONG_PULL = 1.0
"""The force that pays for a line two cells wide. What is wider, the coarser grid has seen."""
SIGN_ROUNDS = 100
MOST_EXTRA_STEPS = 16


@dataclass(frozen=True)
class Convex:
    """Minimise total variation plus force over ``0 <= u <= 1``, and keep ``u > 1/2``.

    For a given force the minimum is global, so holes and new regions appear where they belong.

    Parameters
    ----------
    steps : int, optional
        Primal-dual steps in each outer iteration. By default the model says how many it needs.
    tolerance : float, optional
        A grid is done when no more of its cells change than this share of the boundary's length.

    References
    ----------
    Chan, Esedoglu and Nikolova (2006) for the relaxation; Chambolle and Pock (2011) for the steps.
    """

    steps: int | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if self.steps is not None:
            check_integer("steps", self.steps)
        if self.tolerance is not None:
            check_number("tolerance", self.tolerance)

    def plan(self, stages: tuple[Stage, ...], smoothness: float) -> tuple[Stage, ...]:
        if smoothness == 0:
            return (replace(stages[-1], rounds=SIGN_ROUNDS, tolerance=self.tolerance or 0, refines=False),)
        # A dearer boundary is smoothed over a longer reach, which takes more steps.
        effort = min(max(smoothness, 1), MOST_EXTRA_STEPS)
        return tuple(
            replace(
                stage,
                steps=self.steps or math.ceil(stage.steps * effort),
                tolerance=stage.tolerance if self.tolerance is None else self.tolerance,
            )
            for stage in stages
        )

    def begin(self, grid: Pixels, mask: Array, faces: Faces | None, refines: bool) -> Front:
        return _SignFront(grid, mask) if faces is None else _RelaxedFront(grid, mask, faces, refines)


class _SignFront:
    def __init__(self, grid: Pixels, mask: Array) -> None:
        self.grid, self.mask = grid, mask

    def advance(self, force: Array, steps: int) -> Array:
        self.mask = self.grid.backend.sign_step(force, self.mask, self.grid.labels)
        return self.mask


class _RelaxedFront:
    def __init__(self, grid: Pixels, mask: Array, faces: Faces, refines: bool) -> None:
        self.grid, self.mask, self.faces, self.refines = grid, mask, faces, refines
        self.u, self.dual = grid.backend.relax(mask)

    def advance(self, force: Array, steps: int) -> Array:
        backend, labels = self.grid.backend, self.grid.labels
        if self.refines:
            labels = backend.confine(self.mask, force, labels, STRONG_PULL)
        balance = 2 * self.grid.dimensions * PRIMAL_STEP
        self.u, self.dual, self.mask = backend.primal_dual(
            self.u, self.dual, force, self.faces, labels, steps, balance
        )
        return self.mask
