"""Images of several regions, each of which touches every other."""

import numpy as np
from scipy import ndimage

from tests.support import dice


def mosaic(shape, count, size=12, seed=0):
    rng = np.random.default_rng([seed, count])
    fields = [ndimage.gaussian_filter(rng.normal(size=shape), size, mode="wrap") for _ in range(count)]
    return 1 + np.argmax([(field - field.mean()) / field.std() for field in fields], 0)


def noise(shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def blurred(values, sigma=0.8):
    return ndimage.gaussian_filter(values * 1.0, sigma)


def worst_dice(labels, truth):
    return min(dice(labels == number, truth == number) for number in range(1, truth.max() + 1))


def renumbered(labels, truth):
    """For regions that have no natural order."""
    votes = [np.bincount(truth[labels == number], minlength=1).argmax() for number in range(labels.max() + 1)]
    return np.take(votes, labels)


def dabs(truth):
    """Three small ones well inside each region."""
    seeds, rng = np.zeros(truth.shape, np.uint8), np.random.default_rng(0)
    for number in range(1, truth.max() + 1):
        inner = np.argwhere(ndimage.minimum_filter(truth == number, 9, mode="constant"))
        for centre in inner[rng.choice(len(inner), 3)]:
            seeds[tuple(slice(at - 3, at + 4) for at in centre)] = number
    return seeds


def specimen(shape, size, blur, seed=0):
    """A blurred image and the truth of a ball on a black ground, whose rare, dark region lies inside."""
    radii = np.linalg.norm(2 * np.indices(shape).T / shape - 1, axis=-1).T
    is_dark = (mosaic(shape, 6, size, seed) == 1) & (radii < 0.7)
    truth = np.where(is_dark, 1, 1 + mosaic(shape, 2, size, seed)) * (radii < 0.9)
    return blurred(truth, blur) + 0.1 * noise(shape, seed), truth
