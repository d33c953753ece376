"""Scores and shapes that many tests share."""

import io
import math

import numpy as np
from PIL import Image
from scipy import ndimage, spatial

import gpuseg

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


def mottle(shape, blur, seed=0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), blur, mode="wrap")
    return noise / noise.std()


def jpeg(image):
    Image.fromarray(image.clip(0, 255).astype("u1")).save(file := io.BytesIO(), "jpeg", quality=75)
    return np.array(Image.open(file))


def rough_outline(truth):
    """The object shifted, rounded and swollen, as if drawn in haste."""
    return ndimage.gaussian_filter(np.roll(truth, 2, axis=-1) * 1.0, 3) > 0.35


def differs_only_at_boundary(first, second):
    rim = ndimage.maximum_filter(first, 3) != ndimage.minimum_filter(first, 3)
    return not ((first != second) & ~rim).any()


def photographed(mask):
    return with_noise(ndimage.gaussian_filter(mask * 1.0, 0.7), 0.1)


def crowd(shape, radius):
    """Numbered balls, each of which touches an earlier one if it can, and overlaps it a little."""
    rng, labels, centres = np.random.default_rng(0), np.zeros(shape, int), np.empty((0, len(shape)))
    places = np.ogrid[tuple(map(slice, shape))]
    for centre in rng.uniform(radius, np.subtract(shape, radius), (1500, len(shape))):
        nearest = np.linalg.norm(centres - centre, axis=1).min(initial=np.inf) / radius
        if (1.75 < nearest < 1.9 or nearest > 4) and (labels > 0).mean() < 0.3:
            centres = np.vstack([centres, centre])
            inside = sum(np.square(place - c) for place, c in zip(places, centre, strict=True)) < radius**2
            labels[inside & (labels == 0)] = len(centres)
    return labels


def matched(found, truth):
    """The F1 score of objects, which match if they share over half of their union."""
    shared = np.zeros((found.max() + 1, truth.max() + 1))
    np.add.at(shared, (found, truth), 1)
    unions = shared.sum(0) + shared.sum(1, keepdims=True) - shared
    return 2 * (2 * shared > unions)[1:, 1:].sum() / (found.max() + len(np.unique(truth)) - 1)


def packed(shape, radius, seed=0, spread=1.0, gap=0.5):
    """The brightness of balls that were dropped until there was no room. The dimmest have 1."""
    rng, centres = np.random.default_rng(seed), []
    darts = rng.uniform(0, shape, (int(3 * math.prod(shape) / radius ** len(shape)), len(shape)))
    tree, free = spatial.KDTree(darts), np.ones(len(darts), bool)
    for index, dart in enumerate(darts):
        if free[index]:
            centres.append(dart)
            free[tree.query_ball_point(dart, 2 * radius + gap)] = False
    distance, nearest = spatial.KDTree(centres).query(np.moveaxis(np.indices(shape), 0, -1))
    return (distance < 1.08 * radius) * (spread ** rng.random(len(centres)))[nearest]


def assert_routes_agree(image, backend, chunks):
    """That backend, a fit and Dask all give NumPy's mask, which is returned."""
    import dask.array as da  # Most tests need no Dask.

    mask = gpuseg.segment(image, backend="numpy").mask
    assert dice(gpuseg.segment(image, backend=backend).mask, mask) > 0.99
    assert dice(gpuseg.segment(image, model=gpuseg.fit(image)).mask, mask) > 0.99
    assert dice(gpuseg.segment(da.from_array(image, chunks)).mask.compute(), mask) > 0.99
    return mask
