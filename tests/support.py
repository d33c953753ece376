"""Scores and shapes that many tests share."""

import numpy as np
from scipy import ndimage

SOLVERS = ["convex", "level_set"]
UNGUIDED_MODELS = [
    "local_contrast",
    "bhattacharyya",
    "log_likelihood",
    "ambiguous_regions",
    "local_gaussian",
    "region_competition",
    "chan_vese",
]


def dice(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def distance_from(centre, shape):
    return np.sqrt(sum((axis - c) ** 2 for axis, c in zip(np.indices(shape), centre, strict=True)))


def ball(shape, centre, radius):
    return distance_from(centre, shape) < radius


def with_noise(values, deviation, seed=0):
    return values + deviation * np.random.default_rng(seed).standard_normal(values.shape)


def rough_outline(truth):
    """The object shifted, rounded and swollen, as if drawn in haste."""
    return ndimage.gaussian_filter(np.roll(truth, 2, axis=-1) * 1.0, 3) > 0.35


def differs_only_at_boundary(first, second):
    rim = ndimage.maximum_filter(first, 3) != ndimage.minimum_filter(first, 3)
    return not ((first != second) & ~rim).any()
