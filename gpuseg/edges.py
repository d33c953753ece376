"""Boundary weights: the share of the full price that a face costs, which is less on an edge."""

import numpy as np

from .backends.protocol import Array
from .measures import measure_steps
from .pixels import Pixels
from .problem import Problem

LEAST_SQUARED_STEP = 1e-4


def contrast_weights(problem: Problem, grid: Pixels, factors: tuple[int, ...]) -> Array:
    """Nearly free where two cells differ by much more than is usual. Suits photographs."""
    backend = problem.backend
    steps = backend.squared_steps(backend.pool(problem.image, problem.labels, factors), grid.labels)
    usual = max(measure_steps(grid, steps).mean_square, 1e-12)
    return 0.05 + 0.95 * backend.xp.exp(steps * (-1 / usual))


def gradient_weights(problem: Problem, grid: Pixels, factors: tuple[int, ...]) -> Array:
    """Cheap where the blurred image's slope stands out from its median. Suits noisy images."""
    backend = problem.backend
    blurred = backend.pool(problem.blur(problem.image, 1), problem.labels, factors)
    slope = backend.squared_steps(blurred, grid.labels).sum(axis=0, keepdims=True)
    usual = max(float(np.median(grid.sample(slope))), LEAST_SQUARED_STEP)
    return 0.1 + 0.9 / (1 + slope / (4 * usual))
