"""What a density is a density of: intensities, or the responses of a filter bank."""

import itertools

import numpy as np

from .backends.protocol import Array
from .measures import gradient
from .pixels import principal_axes
from .problem import Problem, measured_once
from .quantisers import Quantiser, fit_codebook, fit_equal_bins

LEAST_VARIANCE = 1e-6


@measured_once
def texture(problem: Problem) -> Array:
    """The image, and the local strength of its slopes in each direction and of three bands of detail."""
    xp = problem.backend.xp
    blurs = [problem.brightness, *(problem.blur(problem.brightness, sigma) for sigma in (1, 2, 4))]
    slopes = gradient(problem, blurs[1])
    diagonals = [a + sign * b for a, b in itertools.combinations(slopes, 2) for sign in (1, -1)]
    bands = [finer - coarser for finer, coarser in itertools.pairwise(blurs)]
    strengths = problem.blur(xp.abs(xp.concatenate([*slopes, *diagonals, *bands])), 1)
    return xp.concatenate([problem.image, strengths])


def feature_stack(problem: Problem, features: str) -> Array:
    return texture(problem) if features == "texture" else problem.image


def fit_quantiser(problem: Problem, features: str, count: int, decorrelate: bool = False) -> Quantiser:
    """Bins for one feature, a codebook for several. `decorrelate` gives hue more say against brightness."""
    stack = feature_stack(problem, features)
    if len(stack) == 1:
        low = float(problem.intensities.offset[0])
        return fit_equal_bins(problem, stack, low, low + float(problem.intensities.matrix.sum()), count)
    covariance = (
        problem.mean_and_covariance(stack)[1] if features == "texture" else problem.intensities.covariance
    )
    if decorrelate and features != "texture":
        variances, axes = principal_axes(covariance)
        matrix = axes * np.maximum(variances, LEAST_VARIANCE)[:, None] ** -0.25
        matrix /= np.sqrt(np.trace(matrix @ covariance @ matrix.T) / len(matrix))
    else:
        matrix = np.diag(1 / np.sqrt(np.maximum(covariance.diagonal(), 1e-30)))
    return fit_codebook(problem.sample(stack), matrix, count)
