"""The convex relaxation of the boundary problem, solved by primal-dual steps."""

import math
from dataclasses import dataclass

from ..backends.protocol import Array, Faces, Relaxed, Rest, Stepping
from ..checks import check_integer, check_number
from ..image.pixels import Pixels
from .protocol import Front, Stage, Task

PRIMAL_STEP = 0.35
STRONG_PULL = 1.0
"""The force that pays for a line two cells wide. What is wider, the coarser grid has seen."""
ROUNDS = 30
SCHEDULES = {
    # (kind of task, refines): steps, tolerance and likely rounds. A round that refits is dear, and the
    # statistics of regions that have been found barely move, so steps then do more good than rounds.
    ("fixed", False): (10, 0.05, 4),
    ("fixed", True): (20, 0.1, 4),
    ("refits", False): (20, 0.15, 3),
    ("refits", True): (40, 0.3, 2),
    ("follows edges", False): (60, 0.02, 5),
    ("follows edges", True): (30, 0.1, 4),
}
CLOSE_SCHEDULE = 20, 0.5, 1
"""Under a force that does not change, one round settles a boundary that moves by less than a cell."""
SIGN_ROUNDS = 100
MOST_EXTRA_STEPS = 16


@dataclass(frozen=True)
class Convex:
    """Minimise total variation plus force over ``0 <= u <= 1``, and keep ``u > 1/2``.

    For a given force the minimum is global, so holes and new regions appear where they belong.

    Parameters
    ----------
    steps : int, optional
        Primal-dual steps in each outer iteration. By default 10 to 60.
    tolerance : float, optional
        A grid is done when no more of its cells change than this share of the boundary's length.

    References
    ----------
    Chan, Esedoglu and Nikolova (2006) for the relaxation; Chambolle and Pock (2011) for the steps.
    """

    steps: int | None = None
    tolerance: float | None = None

    is_local = False

    def __post_init__(self) -> None:
        if self.steps is not None:
            check_integer("steps", self.steps)
        if self.tolerance is not None:
            check_number("tolerance", self.tolerance)

    def plan(self, task: Task) -> list[Stage]:
        if task.smoothness == 0:
            return [Stage(1, SIGN_ROUNDS, 1, self.tolerance or 0, refines=False)]
        # A dearer boundary is smoothed over a longer reach, which takes more steps.
        effort, stages = min(max(task.smoothness, 1), MOST_EXTRA_STEPS), []
        kind = "follows edges" if task.follows_edges else "refits" if task.refits else "fixed"
        for cell in task.cells:
            refines = task.starts_near or cell < task.cells[0]
            steps, tolerance, likely = SCHEDULES[kind, refines]
            if is_close := task.starts_near and not task.refits:
                steps, tolerance, likely = CLOSE_SCHEDULE
            tolerance = tolerance if self.tolerance is None else self.tolerance
            steps = self.steps or math.ceil(steps * effort)
            stages.append(Stage(cell, ROUNDS, steps, tolerance, refines, likely, is_close))
        return stages

    def begin(self, grid: Pixels, mask: Array, faces: Faces | None, stage: Stage) -> Front:
        return (
            _SignFront(grid, mask)
            if faces is None
            else RelaxedFront(grid, mask, faces, stage.refines, stage.is_close)
        )


class _SignFront:
    def __init__(self, grid: Pixels, mask: Array) -> None:
        self.grid, self.mask = grid, mask

    def advance(self, force: Array, steps: int, rest: Rest | None = None) -> Array:
        self.mask = self.grid.backend.sign_step(force, self.mask, self.grid.labels)
        return self.mask


class RelaxedFront:
    def __init__(
        self, grid: Pixels, mask: Array, faces: Faces, refines: bool = False, is_close: bool = False
    ) -> None:
        self.grid, self.mask, self.faces, self.strong = grid, mask, faces, STRONG_PULL if refines else None
        self.is_close = is_close
        self.relaxed: Relaxed | None = None

    def advance(self, force: Array, steps: int, rest: Rest | None = None) -> Array:
        grid = self.grid
        stepping = Stepping(steps, 2 * grid.dimensions * PRIMAL_STEP, self.strong, self.is_close)
        self.mask, self.relaxed = grid.backend.primal_dual(
            self.mask, self.relaxed, force, self.faces, grid.labels, stepping, rest
        )
        return self.mask
