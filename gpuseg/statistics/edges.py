"""Boundary weights: the share of the full price that a face costs, which is less on an edge."""

from ..backends.protocol import Array
from ..image.pixels import Pixels
from ..image.problem import Problem

LEAST_SQUARED_STEP = 1e-4


def contrast_weights(problem: Problem, grid: Pixels, factors: tuple[int, ...]) -> Array:
    """Nearly free where two cells differ by much more than is usual. Suits photographs."""
    backend = problem.backend
    image = backend.pool(problem.image, problem.labels, factors)
    usual = max(float(grid.sample(image).steps.mean_square), 1e-12)
    return 0.05 + 0.95 * backend.xp.exp(backend.squared_steps(image, grid.labels) * (-1 / usual))


def gradient_weights(problem: Problem, grid: Pixels, factors: tuple[int, ...]) -> Array:
    """Cheap where the blurred image's slope stands out from its median. Suits noisy images."""
    backend = problem.backend
    blurred = backend.pool(problem.blur(problem.image, 1), problem.labels, factors)
    slope = backend.squared_steps(blurred, grid.labels).sum(axis=0)
    usual = max(float(grid.distribution(slope).median), LEAST_SQUARED_STEP)
    return backend.xp.stack([0.1 + 0.9 / (1 + slope / (4 * usual))] * slope.ndim)
