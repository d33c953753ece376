"""The default: a model chosen from the image's statistics and the kind of hint."""

import numpy as np

from ..measures import WHITE_GRAIN, grain, measure_figure
from ..problem import Problem
from ..starts import threshold_start
from ..starts.threshold import edges_bound_brightness
from .base import Model
from .bhattacharyya import Bhattacharyya
from .chan_vese import ChanVese
from .guided import Guided

RADIUS_IN_THICKNESSES, RADII_IN_SIDE, LEAST_RADIUS = 4, 16, 3


def choose_model(problem: Problem) -> Model:
    if problem.is_constant:
        return Bhattacharyya()
    hints = problem.hints
    if hints.locate_object and grain(problem) < WHITE_GRAIN:
        return Guided()
    if not hints.promise_object and edges_bound_brightness(problem):
        start = threshold_start(problem) if hints.init is None else hints.init
        wanted = RADIUS_IN_THICKNESSES * measure_figure(problem, start).thickness
        radius = np.maximum(np.minimum(wanted, problem.mean_side / RADII_IN_SIDE), LEAST_RADIUS)
        return ChanVese(radius=int(np.round(radius)))
    return Bhattacharyya()


def choose_global_model(problem: Problem) -> Model:
    """The choice where one criterion has to serve many images or blocks."""
    return ChanVese() if not problem.is_constant and edges_bound_brightness(problem) else Bhattacharyya()
