"""Generated series with known masks."""

import numpy as np
from scipy import ndimage

from tests.support import ball, dice, with_noise

SHAPE = (96, 96)


def discs(*frames, shape=SHAPE):
    """Each frame is a list of ``(*centre, radius)``."""
    empty = np.zeros(shape, bool)
    return np.array([np.any([empty, *(ball(shape, at, r) for *at, r in frame)], 0) for frame in frames])


def filmed(truth, gains=1, noise=0.05):
    blurred = ndimage.gaussian_filter(truth * 1.0, [0, *[0.7] * (truth.ndim - 1)])
    return with_noise(((0.2 + blurred).T * gains).T, noise)


def colony(count=8, shape=SHAPE):
    """From nothing to nine tenths of the field."""
    centre = [size // 2 for size in shape]
    return discs(*([(*centre, radius)] for radius in np.linspace(0, 0.57 * shape[-1], count)), shape=shape)


def wandering(count=8):
    return discs(*([(20 + t, 20, 8), (30, 70 - 2 * t, 8), (70, 30 + 3 * t, 9)] for t in range(count)))


def invisible(truth):
    """The sides have one mean and one variance."""
    values = np.random.default_rng(0).rayleigh(size=truth.shape)
    return np.where(truth, np.sqrt(2 * np.pi) - values, values)


def wound(count=9):
    """A smooth gap between textured cells, which is closed in the last two frames."""
    gap = abs(np.indices(SHAPE)[1] - 64) < np.r_[np.linspace(44, 8, count - 2), 0, 0][:, None, None]
    cells = ndimage.gaussian_filter(with_noise(np.zeros(gap.shape), 0.5, seed=1), (0, 1, 1))
    return with_noise(((1 + cells * ~gap).T * np.linspace(1, 0.6, count)).T, 0.01), gap


def worst(masks, truth):
    """Dice, by which an empty frame scores 1 only for an empty mask."""
    pairs = zip(masks, truth, strict=True)
    return min(dice(mask, true) if true.any() else float(not mask.any()) for mask, true in pairs)
