"""The default: a model chosen from the image's statistics and the kind of hint."""

import numpy as np

from ..backends.protocol import Array
from ..image.problem import Problem
from ..starts import threshold_start
from ..starts.threshold import edges_bound_brightness
from ..statistics.measures import WHITE_GRAIN, grain, measure_figure
from .base import Model
from .bhattacharyya import Bhattacharyya
from .chan_vese import ChanVese
from .guided import Guided

RADIUS_IN_THICKNESSES, RADII_IN_SIDE, LEAST_RADIUS = 4, 16, 3
AGREEMENT = 0.6
"""The Dice score between a hasty outline of thin strokes and the strokes is about 0.7."""


def choose_model(problem: Problem) -> Model:
    if problem.is_constant:
        return Bhattacharyya()
    if _suits_local_means(problem):
        thickness = measure_figure(problem, threshold_start(problem)).thickness
        radius = np.minimum(RADIUS_IN_THICKNESSES * thickness, problem.mean_side / RADII_IN_SIDE)
        return ChanVese(radius=int(np.round(np.maximum(radius, LEAST_RADIUS))))
    return Guided() if problem.hints.locate_object and grain(problem) < WHITE_GRAIN else Bhattacharyya()


def _suits_local_means(problem: Problem) -> bool:
    """Whether a threshold that follows the light finds the object: the one that `init` outlines, if given."""
    if problem.hints.promise_object or not edges_bound_brightness(problem):
        return False
    init = problem.hints.init
    return init is None or _dice(init, threshold_start(problem)) > AGREEMENT


def _dice(first: Array, second: Array) -> float:
    return float(2 * (first & second).sum() / (first.sum() + second.sum()))


def choose_global_model(problem: Problem) -> Model:
    """The choice where one criterion has to serve many images or blocks."""
    return ChanVese() if not problem.is_constant and edges_bound_brightness(problem) else Bhattacharyya()
