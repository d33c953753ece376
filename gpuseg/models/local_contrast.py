"""Objects that stand out from the light, each cut at its own edge."""

from dataclasses import dataclass

from ..backends.protocol import Array
from ..image.problem import Problem
from ..statistics.sides import marks_against, obeying
from .base import Model
from .contrast_fitting import ContrastFit, fit_contrast
from .energy import Energy
from .starts import block_start

SIGNS = {"bright": 1, "dark": -1}


@dataclass(frozen=True)
class LocalContrast(Model):
    """Objects that are brighter or darker than their ground, however they and the light vary.

    It measures the light, and puts each object's edge a little under halfway up that object's own height.
    """

    knows_side = True

    def find_start(self, problem: Problem) -> Array | None:
        found = contrast_for(problem)
        return found and obeying(problem, found.criterion.start(problem.picture, 1))

    def energy(self, problem: Problem, start: Array) -> Energy | None:
        if (found := contrast_for(problem)) is None:
            return None
        return Energy(found.criterion, found.prices, inertia=found.inertia, starts_near=True)


def contrast_for(problem: Problem) -> ContrastFit | None:
    """On the side that the hints or ``foreground`` point to."""
    if contrast_for not in problem.measurements:
        problem.measurements[contrast_for] = _on_marked_side(problem)
    found: ContrastFit | None = problem.measurements[contrast_for]
    return found


def _on_marked_side(problem: Problem) -> ContrastFit | None:
    picture = problem.picture
    plain = fit_contrast(picture, None)
    if plain is None:
        return None
    flip = marks_against(problem, lambda: plain.criterion.start(picture, 1))
    if flip is None and problem.foreground != "auto":
        return fit_contrast(picture, SIGNS[problem.foreground])
    return fit_contrast(picture, -plain.criterion.sign) if flip else plain


def contrast_start(problem: Problem) -> Array | None:
    """A start that follows the light, for local models."""
    found = contrast_for(problem)
    return (
        obeying(problem, found.criterion.cores.start(problem.picture, 1)) if found else block_start(problem)
    )
