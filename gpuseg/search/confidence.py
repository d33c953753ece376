"""How far an answer can be trusted, from 0 to 1."""

import math

from ..backends.protocol import Array
from ..engine.descent import Candidate
from ..image.picture import Picture
from ..image.pixels import Pixels
from ..image.problem import Problem
from ..models import LocalContrast, Model
from ..models.contrast_fitting import ContrastFit
from ..models.local_contrast import contrast_for
from ..statistics.agreement import Verdict, judge_in
from ..statistics.blocks import blocks_of_side
from ..statistics.contrast import CONVINCING, FEWEST_CELLS
from ..statistics.excerpts import cells_of
from ..statistics.figures import TOSS_UP
from ..statistics.measures import grain
from ..statistics.views import PLAUSIBLE

PLAIN_GROUND, SIGNIFICANCE, INVERTED = 1 / 15, 1.8, 8
"""At each of these the confidence is a half, as it is at an agreement that is just convincing."""
STEEPNESS = 4
DOUBTFUL, SURE = 0.5, 0.9
EITHER_SIDE = 0.4
"""A good outline with no side deserves a look, but ranks above a poor one."""


def confidence_in(problem: Problem, model: Model, candidate: Candidate) -> float:
    if isinstance(model, LocalContrast) and (found := contrast_for(problem)):
        return confidence_in_contrast(found)
    return confidence_in_force(problem.picture, candidate)


def confidence_in_side(problem: Problem, model: Model) -> float:
    """That the object is not the other side, if the caller has not said which it is."""
    hints = problem.hints
    is_open = problem.foreground == "auto" and not (hints.locate_object or hints.bind_pixels)
    found = contrast_for(problem) if is_open and isinstance(model, LocalContrast) else None
    return max(from_odds(found.lead / TOSS_UP), EITHER_SIDE) if found else 1.0


def confidence_in_force(picture: Picture, candidate: Candidate) -> float:
    if candidate.evidence is None or not candidate.thickness:
        return 0.0
    confidence = _from_verdict(verdict_of_force(picture, candidate))
    if confidence < SURE and candidate.thickness > picture.mean_side / (2 * FEWEST_CELLS):
        # An object with no edge of its own may need all the averaging that a small image allows.
        return max(confidence, _from_verdict(verdict_of_force(picture, candidate, FEWEST_CELLS)))
    return confidence


def _from_verdict(verdict: Verdict) -> float:
    return from_odds(min(verdict.agreement / PLAUSIBLE, verdict.clarity))


def confidence_in_contrast(found: ContrastFit) -> float:
    # Chance gives a few edges, but seldom a whole outline. So the better a mask agrees, the less they need.
    agreement = found.agreement / CONVINCING
    significance = found.significance * agreement**2
    if found.criterion.inverted:  # The side that the caller names may have objects that are too faint.
        significance /= INVERTED
    # On a plain ground the edges that a mask leaves out lie inside its objects, and cast less doubt.
    on_plain_ground = min(2 * agreement, PLAIN_GROUND / max(found.clutter, 1e-9))
    return from_odds(min(max(agreement, on_plain_ground), significance / SIGNIFICANCE))


def confidence_in_nothing(picture: Picture) -> float:
    """High for white noise. Light, mottle or a pattern could hide faint objects."""
    if picture.is_constant:
        return 1.0
    # Blocks miss what is as fine as they are, such as fibres. Neighbours share that.
    whiteness = grain(picture) / max(1 - grain(picture), 1e-3)
    return from_odds(min(1 / max(blocks_of_side(picture, "intensity").dependence, 1e-3), whiteness))


def from_odds(ratio: float) -> float:
    return round(1 - 1 / (1 + min(max(float(ratio), 0), 1e3) ** STEEPNESS), 2)


def verdict_of_force(picture: Picture, candidate: Candidate, fewest_cells: int = 2 * FEWEST_CELLS) -> Verdict:
    """The mask against the edges of its own force, at the scale of its own thickness."""
    backend, labels = picture.backend, picture.labels
    assert candidate.evidence is not None
    # The edges of faint, small objects show only on the scale that their draft was made on.
    scale = max(candidate.thickness, candidate.energy.prices[0].cell if candidate.energy.starts_near else 1)
    cell = 1 << int(math.log2(max(min(scale, picture.mean_side / fewest_cells), 1)))
    factors, grid = picture.factors(cell), cells_of(picture, cell)
    pull = backend.pool(candidate.evidence.force, labels, factors, -1.0)
    inside = backend.pool(candidate.mask, labels, factors) > 0.5
    if candidate.is_part:
        grid = _without_look_alikes(grid, pull, inside)
    return judge_in(grid, pull / backend.xp.maximum(pull.std(), 1e-30), inside)


def _without_look_alikes(grid: Pixels, pull: Array, inside: Array) -> Pixels:
    """With what pulls like the object, and its rim, ignored, unless it lies beside the object."""
    backend, beside = grid.backend, [1] * inside.ndim
    moments = backend.moments(pull[None], inside, grid.labels)
    midway = (moments[:, 0, 1] / backend.xp.maximum(moments[:, 0, 0], 1)).mean()
    own = grid.near(inside, beside)
    return grid.without(grid.near((pull > midway) & ~own, beside) & ~own)
