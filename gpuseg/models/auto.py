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
    if hints.promise_object or not edges_bound_brightness(problem):
        return Bhattacharyya()
    figure = measure_figure(problem, threshold_start(problem))
    # Local means can correct an outline, but cannot grow an object from a small mark.
    if hints.init is not None and 2 * measure_figure(problem, hints.init).area < figure.area:
        return Bhattacharyya()
    radius = np.minimum(RADIUS_IN_THICKNESSES * figure.thickness, problem.mean_side / RADII_IN_SIDE)
    return ChanVese(radius=int(np.round(np.maximum(radius, LEAST_RADIUS))))


def choose_global_model(problem: Problem) -> Model:
    """The choice where one criterion has to serve many images or blocks."""
    return ChanVese() if not problem.is_constant and edges_bound_brightness(problem) else Bhattacharyya()
