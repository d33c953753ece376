"""What a density is a density of: intensities, or the responses of a filter bank."""

import itertools

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.intensities import Intensities
from ..image.problem import Problem, measured_once
from ..image.summaries import Sample
from .quantisers import Quantiser, quantiser_for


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


def fit_quantiser(problem: Problem, features: str, count: int) -> Quantiser:
    if features == "texture":
        return quantiser_for(problem.sample(texture(problem)).pixels, count)
    return quantiser_for(_colours(problem.intensities, problem.image_sample, features), count)


def _colours(scale: Intensities, sample: Sample, features: str) -> HostArray:
    # The ranges' ends stand for a rare object that the sample may have missed.
    colours = np.column_stack([scale.ends, sample.pixels])
    return scale.brightness_axis @ colours if features == "brightness" else colours
