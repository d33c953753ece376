"""What a density is a density of: intensities, or the responses of a filter bank."""

import itertools

import numpy as np

from .backends.per_image import per_image
from .backends.protocol import Array, HostArray
from .intensities import Intensities
from .pixels import principal_axes
from .problem import Problem, measured_once
from .quantisers import Quantiser, fit_codebook, fit_equal_bins
from .summaries import Sample

LEAST_VARIANCE = 1e-6


@measured_once
def texture(problem: Problem) -> Array:
    """The image, and the local strength of its slopes in each direction and of three bands of detail."""
    xp = problem.backend.xp
    blurs = [problem.brightness, *(problem.blur(problem.brightness, sigma) for sigma in (1, 2, 4))]
    central = np.array([-0.5, 0, 0.5])
    slopes = [
        problem.backend.correlate(blurs[1], central / step, axis) for axis, step in enumerate(problem.spacing)
    ]
    diagonals = [a + sign * b for a, b in itertools.combinations(slopes, 2) for sign in (1, -1)]
    bands = [finer - coarser for finer, coarser in itertools.pairwise(blurs)]
    strengths = problem.blur(xp.abs(xp.concatenate([*slopes, *diagonals, *bands])), 1)
    return xp.concatenate([problem.image, strengths])


def feature_stack(problem: Problem, features: str) -> Array:
    if features == "texture":
        return texture(problem)
    return problem.brightness if features == "brightness" else problem.image


def fit_quantiser(problem: Problem, features: str, count: int, decorrelate: bool = False) -> Quantiser:
    """Bins for one feature, a codebook for several. `decorrelate` gives hue more say against brightness."""
    if features == "texture":
        return _quantiser(problem.sample(texture(problem)).pixels, count, decorrelate=False)
    return _quantiser(_colours(problem.intensities, problem.image_sample, features), count, decorrelate)


@per_image
def _colours(scale: Intensities, sample: Sample, features: str) -> HostArray:
    # The ranges' ends stand for a rare object that the sample may have missed.
    colours = np.column_stack([scale.offset, scale.offset + scale.matrix.sum(1), sample.pixels])
    return scale.brightness_axis @ colours if features == "brightness" else colours


@per_image
def _quantiser(sample: HostArray, count: int, decorrelate: bool) -> Quantiser:
    if len(sample) == 1:
        return fit_equal_bins(sample[0], count)
    covariance = np.cov(sample)
    if decorrelate:
        variances, axes = principal_axes(covariance)
        matrix = axes * np.maximum(variances, LEAST_VARIANCE)[:, None] ** -0.25
        matrix /= np.sqrt(np.trace(matrix @ covariance @ matrix.T) / len(matrix))
    else:
        matrix = np.diag(1 / np.sqrt(np.maximum(covariance.diagonal(), 1e-30)))
    return fit_codebook(sample, matrix, count)
