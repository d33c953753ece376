"""How far an answer can be trusted, from 0 to 1."""

import math

import numpy as np

from ..engine.descent import Candidate
from ..image.picture import Picture
from ..image.problem import Problem
from ..models import LocalContrast, Model
from ..models.local_contrast import contrast_for
from ..statistics.agreement import Edges, Verdict, gradient_noise, smooth_and_sample
from ..statistics.blocks import measure_blocks
from ..statistics.contrast import FEWEST_CELLS
from ..statistics.excerpts import cells_of, excerpt_of

EVEN_AGREEMENT, EVEN_CLARITY = 0.5, 1.0
"""Either alone makes the confidence a half."""
STEEPNESS = 4


def confidence_in(problem: Problem, model: Model, candidate: Candidate) -> float:
    found = contrast_for(problem) if isinstance(model, LocalContrast) else None
    agreement, clarity = found.verdict if found else _verdict_of_force(problem.picture, candidate)
    return _from_odds(min(agreement / EVEN_AGREEMENT, clarity / EVEN_CLARITY))


def confidence_in_nothing(picture: Picture) -> float:
    """High for plain noise. Light or a pattern that varies across the image could hide a faint object."""
    return 1.0 if picture.is_constant else _from_odds(1 / max(measure_blocks(picture, "intensity").dependence, 1e-3))


def _from_odds(ratio: float) -> float:
    return round(1 - 1 / (1 + max(float(ratio), 0) ** STEEPNESS), 2)


def _verdict_of_force(picture: Picture, candidate: Candidate) -> Verdict:
    """The mask against the edges of its own force, at the scale of its own thickness."""
    backend, labels = picture.backend, picture.labels
    assert candidate.evidence is not None
    cell = 1 << int(math.log2(max(min(candidate.thickness, picture.mean_side / FEWEST_CELLS), 1)))
    factors, grid = picture.factors(cell), cells_of(picture, cell)
    pull = backend.pool_force(candidate.evidence.force, labels, factors, -1.0, None)
    spread = float(pull.std())
    excerpt, values = excerpt_of(grid, pull / np.float32(spread or 1), 1)
    smooth, sample = smooth_and_sample(excerpt.pixels, values)
    edges = Edges.of(excerpt.pixels, smooth, gradient_noise(excerpt.pixels, sample))
    return edges.judge(excerpt.of(backend.pool_mask(candidate.mask, labels, factors, 0.5).astype("float32")))
