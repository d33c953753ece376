"""Small scenes with a mistake that is known."""

import numpy as np
from scipy import ndimage

from tests.support import ball, with_noise

SHAPE = (72, 112)
LEFT, RIGHT = ball(SHAPE, (36, 28), 14), ball(SHAPE, (36, 82), 14)


def photographed(scene, noise=0.05, seed=0):
    return with_noise(ndimage.gaussian_filter(np.asarray(scene, float), 0.7), noise, seed)


def changed_beyond(before, after, structure):
    """How many pixels differ, more than two from `structure`."""
    return (before != after)[~ndimage.binary_dilation(structure, iterations=2)].sum()
