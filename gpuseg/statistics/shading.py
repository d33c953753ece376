"""Telling uneven light on an empty field from an object."""

import itertools
import math

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, HostArray, cell_shape
from ..image.problem import Problem

CELLS_IN_SIDE = {2: 16, 3: 8}
LEAST_EXPLAINED = 0.95
"""Of the variance beyond the noise. A quadratic explains 0.75 of a step, and at most 0.8 of a disc."""
BY_CHANCE = 30
"""A quadratic explains less than this many cells' worth of pure noise."""


def is_only_shading(problem: Problem) -> bool:
    """Whether the brightness is a ramp or a vignette, with nothing but noise on it."""
    backend = problem.backend
    factors = problem.factors(problem.mean_side / CELLS_IN_SIDE[problem.dimensions])
    grid = problem.pooled(factors)
    means = backend.pool(problem.brightness, problem.labels, factors)
    every_cell = backend.asarray(np.arange(math.prod(grid.shape)))
    cells = backend.to_host(backend.gather(means, grid.labels, every_cell))
    return bool(_fits_a_quadratic(cells[..., 0, 0, :], problem.shape, factors))


def _fits_a_quadratic(means: HostArray, shape: tuple[int, ...], factors: tuple[int, ...]) -> bool:
    whole_cells = tuple(slice(size // factor) for size, factor in zip(shape, factors, strict=True))
    means = means.reshape(cell_shape(shape, factors))[whole_cells]
    known = ~np.isnan(means)
    if known.sum() < BY_CHANCE:
        return False
    linear = [np.ones(known.sum()), *np.nonzero(known)]
    terms = np.column_stack([a * b for a, b in itertools.combinations_with_replacement(linear, 2)])
    fitted = terms @ np.linalg.lstsq(terms, means[known])[0]
    residual = means.copy()
    residual[known] -= fitted

    # The median, so that an object's outline does not pass for noise.
    steps = np.concatenate([np.abs(np.diff(residual, axis=axis)).ravel() for axis in range(means.ndim)])
    noise = (np.nanmedian([0, *steps]) / MEDIAN_NORMAL_DIFFERENCE) ** 2
    explained, unexplained = fitted.var(), np.nanvar(residual) - noise
    significant = explained * known.sum() > BY_CHANCE * noise
    return bool(significant and explained > LEAST_EXPLAINED * (explained + unexplained))
