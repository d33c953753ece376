"""A start for a speck that is too small to show in any average, but lies far beyond the noise."""

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.intensities import Intensities
from ..image.problem import Problem
from ..image.summaries import Sample
from ..statistics.sides import oriented

FAR_BEYOND = 0.75
"""In spans of the sample. The greatest of a billion Gaussian values lies less than 0.5 beyond."""


def outlier_start(problem: Problem) -> Array | None:
    """The pixels near that end of a channel's range that stands farthest from the bulk, if one does."""
    excess, weights, offset = _farthest_end(problem.intensities, problem.image_sample)
    if excess < FAR_BEYOND:
        return None
    force = problem.backend.mix(problem.image, weights, offset)[0]
    return oriented(problem, problem.backend.sign_step(force, None, problem.unbound_labels))


def _farthest_end(scale: Intensities, sample: Sample) -> tuple[float, HostArray, HostArray]:
    """How far out it lies, and a linear force that is negative beyond halfway to it.

    Lone hot pixels do not count, since they do not widen the range.
    """
    bulk = sample.percentiles
    beyond = (scale.ends - bulk) * [-1, 1] / np.maximum(np.ptp(bulk, axis=1, keepdims=True), 1e-12)
    channel, end = np.unravel_index(beyond.argmax(), beyond.shape)
    outward, halfway = 2 * end - 1, (scale.ends + bulk)[channel, end] / 2
    return beyond.max(), -outward * np.eye(len(bulk))[[channel]], np.array([outward * halfway])
