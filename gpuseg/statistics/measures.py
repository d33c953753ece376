"""Summary numbers of an image, for choosing a model and a start."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, Array, Faces, HostArray, Tally
from ..image.problem import Problem, measured_once
from ..image.summaries import Distribution, Steps

WHITE_GRAIN = 0.3
"""An image whose `grain` is higher is mostly noise."""
VISIBLE_EDGES = 3.0
"""Edges stand out when the mean squared slope is this many medians. Noise gives at most 1.6."""
COHERENT_EDGES = 1.5
"""It must also exceed by this factor what independent pixels would give, as sparse photons would."""
SHARP_STEPS = 10
"""The mean squared step, in squared medians. Gaussian noise gives 2.2, however it is correlated."""
COHERENT_GRAIN = 0.7
EDGE_CELLS = (2, 4)
"""Edges are looked for among the means of such cells, in turn."""
CELLS_IN_SIDE = 128
"""Then on a grid this coarse, since the larger an image is, the smaller a share of it lies on an edge."""


@measured_once
def _steps(problem: Problem) -> Steps:
    return problem.image_sample.steps


def grain(problem: Problem) -> float:
    """The share of the variance between neighbours: 1 for white noise, under 0.2 for photographs."""
    return _steps(problem).mean_square / 2


def noise(problem: Problem) -> float:
    """The deviation of each channel's noise, if that is white."""
    return _steps(problem).median / MEDIAN_NORMAL_DIFFERENCE / math.sqrt(len(problem.image))


def has_sharp_steps(problem: Problem) -> bool:
    """Whether flat patches meet in steps. This shows even in an image too small for cells or blocks."""
    steps = _steps(problem)
    return bool(steps.mean_square > SHARP_STEPS * steps.median**2 and grain(problem) < COHERENT_GRAIN)


class Edges(NamedTuple):
    """The brightness of a grid of cells, and its slopes."""

    factors: tuple[int, ...]
    brightness: Array
    slopes: Array
    distribution: Distribution


@measured_once
def visible_edges(problem: Problem) -> Edges | None:
    """The edges on the finest grid on which they stand out from the noise, if they do."""
    backend = problem.backend
    coarsest = max(round(problem.mean_side / CELLS_IN_SIDE), *EDGE_CELLS)
    for factors in map(problem.factors, sorted({*EDGE_CELLS, coarsest})):
        grid = problem.pooled(factors)
        brightness = backend.pool(problem.brightness, problem.labels, factors)[0]
        slopes = backend.slopes(brightness, grid.labels, grid.spacing)
        distribution = grid.distribution(slopes)
        of_white_noise = (
            grain(problem)
            / math.prod(factors)
            * sum(0.5 / step**2 for step, size in zip(grid.spacing, grid.shape, strict=True) if size > 1)
        )
        if distribution.mean_square > np.maximum(
            VISIBLE_EDGES * distribution.median**2, COHERENT_EDGES * of_white_noise
        ):
            return Edges(factors, brightness, slopes, distribution)
    return None


class Figure(NamedTuple):
    """How a mask stands in its image."""

    thickness: float
    """Its area over its boundary's faces: 0.4 of a disc's radius, or half a line's width."""
    contrast: float
    """The distance between the means of its two sides."""


def measure_figure(problem: Problem, mask: Array) -> Figure:
    known = problem.measurements.get(Figure)
    if known is None or known[0] is not mask:
        known = problem.measurements[Figure] = mask, _measure_figure(problem, mask)
    return known[1]


def _measure_figure(problem: Problem, mask: Array) -> Figure:
    backend, labels, faces = problem.backend, problem.labels, Faces([1 / step for step in problem.spacing])
    tally, moments = problem.download(
        backend.tally(mask, mask, None, faces, labels), backend.moments(problem.image, mask, labels)
    )
    contrast = np.sqrt(np.square(mean_difference(moments)).sum(axis=-1))
    area = moments[..., 0, 0, 0]
    return Figure(area / np.maximum(Tally(*tally.T).energy, 1), contrast)


def mean_difference(moments: HostArray) -> HostArray:
    """The inside's mean less the outside's, for each channel."""
    means = moments[..., 0, 1:] / np.maximum(moments[..., 0, :1], 1)
    return means[..., 0, :] - means[..., 1, :]
