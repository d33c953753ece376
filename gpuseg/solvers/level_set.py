"""The papers' level-set flow."""

from dataclasses import dataclass

from ..backends.protocol import Array, Faces, Flow, Rest
from ..checks import check_integer, check_number, check_positive
from ..image.pixels import Pixels
from .protocol import Front, Stage, Task

# With these limits a step moves the front by at most one cell, so that it cannot leave the delta's band.
FORCE_LIMIT = 2.5
CURVATURE_LIMIT = 2.0


@dataclass(frozen=True)
class LevelSet:
    """Evolve ``d phi / dt = delta(phi) (force + curvature)``: equation (7) of Rathi et al.

    Only the boundary moves, so no hole opens and no region starts away from it.

    Parameters
    ----------
    epsilon : float
        Half the width of the smoothed delta, in cells.
    dt : float
        The time step. Larger ones than the default are unstable.
    steps : int
        Steps in each outer iteration.
    reinitialise_every : int
        Steps after which phi is made a signed distance again.
    rounds : int
        The most outer iterations on each grid.
    tolerance : float
        A grid is done when no more of its cells change than this share of the boundary's length.
    """

    epsilon: float = 2.0
    dt: float = 0.44
    steps: int = 20
    reinitialise_every: int = 5
    rounds: int = 300
    tolerance: float = 0.02

    is_local = True

    def __post_init__(self) -> None:
        check_number("epsilon", self.epsilon, 1)
        check_positive("dt", self.dt)
        check_number("tolerance", self.tolerance)
        for name in "steps", "reinitialise_every", "rounds":
            check_integer(name, getattr(self, name))

    def plan(self, task: Task) -> list[Stage]:
        # Noise pins a front that a convex solver would jump past, so begin on a quieter grid.
        cells = [2 * task.cells[0], *task.cells] if len(task.cells) > 1 else task.cells
        return [Stage(cell, self.rounds, self.steps, self.tolerance, cell < task.cells[0]) for cell in cells]

    def begin(self, grid: Pixels, mask: Array, faces: Faces | None, stage: Stage) -> Front:
        return _LevelSetFront(self, grid, mask, faces)


class _LevelSetFront:
    def __init__(self, settings: LevelSet, grid: Pixels, mask: Array, faces: Faces | None) -> None:
        self.grid, self.mask, self.settings = grid, mask, settings
        self.faces = (faces or Faces([0.0] * mask.ndim)).written_out(grid.backend.xp, grid.labels)
        self.spacing = [step / min(grid.spacing) for step in grid.spacing]
        self.flow = Flow(settings.dt, settings.epsilon, FORCE_LIMIT, CURVATURE_LIMIT)
        self.phi = 0.5 - mask.astype("float32")
        self.steps_taken = 0

    def advance(self, force: Array, steps: int, rest: Rest | None = None) -> Array:
        backend, labels = self.grid.backend, self.grid.labels
        band = self.settings.epsilon + 1
        for _ in range(steps):
            if self.steps_taken % self.settings.reinitialise_every == 0:
                self.phi = backend.reinitialise(self.phi, self.spacing, round(band), band)
            self.phi = backend.level_set_step(self.phi, force, self.faces, labels, self.spacing, self.flow)
            self.steps_taken += 1
        self.mask = backend.sign_step(self.phi, self.mask, labels)
        return self.mask
