"""Summary numbers of an image, for choosing a model and a start."""

import math
from typing import NamedTuple

import numpy as np

from .backends.protocol import Array, Tally
from .pixels import Pixels
from .problem import Problem, measured_once

MEDIAN_NORMAL_DIFFERENCE = 0.954  # median |a - b| of two standard normal variables
VISIBLE_EDGES = 3.0
"""Edges stand out when the mean squared gradient is this many medians. Noise gives at most 1.6."""
EDGE_BLURS = (1.0, 2.0)
OTSU_BINS = 256


class Steps(NamedTuple):
    """The distances between face neighbours."""

    mean: float
    mean_square: float
    median: float
    upper_quartile: float


def measure_steps(pixels: Pixels, squared_steps: Array) -> Steps:
    exists = pixels.backend.face_weights(pixels.labels, [1.0] * len(pixels.shape))
    squares = pixels.sample(squared_steps)[pixels.sample(exists) > 0]
    if not squares.size:
        return Steps(0, 0, 0, 0)
    steps = np.sqrt(squares)
    return Steps(float(steps.mean()), float(squares.mean()), *np.percentile(steps, [50, 75]).tolist())


@measured_once
def image_steps(problem: Problem) -> Steps:
    return measure_steps(problem, problem.backend.squared_steps(problem.image, problem.labels))


def grain(problem: Problem) -> float:
    """The share of the variance between neighbours: 1 for white noise, under 0.2 for photographs."""
    return image_steps(problem).mean_square / 2


def noise(problem: Problem) -> float:
    """The deviation of each channel's noise, if that is white."""
    return image_steps(problem).median / MEDIAN_NORMAL_DIFFERENCE / math.sqrt(len(problem.image))


class Edges(NamedTuple):
    """The brightness after a blur, and its squared gradient, as stacks."""

    blurred: Array
    strength: Array
    median: float


@measured_once
def visible_edges(problem: Problem) -> Edges | None:
    """The edges at the finest blur at which they stand out from the noise, if they do."""
    for sigma in EDGE_BLURS:
        blurred = problem.blur(problem.brightness, sigma)
        strength = sum(slope * slope for slope in gradient(problem, blurred))
        median = float(np.median(problem.sample(strength)))
        if problem.mean_and_covariance(strength)[0][0] > VISIBLE_EDGES * median:
            return Edges(blurred, strength, median)
    return None


def gradient(pixels: Pixels, stack: Array) -> list[Array]:
    """Central differences along each axis."""
    central = np.array([-0.5, 0, 0.5])
    return [pixels.backend.correlate(stack, central / step, axis) for axis, step in enumerate(pixels.spacing)]


def thickness(pixels: Pixels, mask: Array) -> float:
    """A region's area over its boundary's faces: 0.4 of a disc's radius, or half a line's width."""
    backend = pixels.backend
    faces = backend.face_weights(pixels.labels, [1 / step for step in pixels.spacing])
    no_force = backend.xp.zeros(pixels.shape, "float32")
    tally = Tally(*backend.to_host(backend.tally(mask, mask, no_force, faces, pixels.labels)).tolist())
    return tally.inside / max(tally.energy, 1)


def otsu_threshold(pixels: Pixels, values: Array) -> float:
    """The value that splits the pixels into two classes of least variance."""
    backend, xp = pixels.backend, pixels.backend.xp
    low, high = backend.to_host(xp.stack([values.min(), values.max()])).tolist()
    if high - low <= 1e-6 * max(abs(low), abs(high)):
        return float(high)
    bins = backend.quantise(values, low, high, OTSU_BINS)
    counts = backend.to_host(backend.histograms(bins, pixels.counted, pixels.labels, OTSU_BINS)).sum((0, 1))
    below = np.cumsum(counts)[:-1] / counts.sum()
    moment = np.cumsum(counts * np.arange(OTSU_BINS)) / counts.sum()
    between = np.square(moment[-1] * below - moment[:-1]) / np.maximum(below * (1 - below), 1e-30)
    # Empty bins between the classes all tie, and the middle one is the safest.
    best = np.flatnonzero(between >= between.max() * (1 - 1e-9)).mean()
    return float(low + (best + 1) * (high - low) / OTSU_BINS)
