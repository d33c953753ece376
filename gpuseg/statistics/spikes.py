"""Taking the spikes off an image, and what they tell of its noise."""

import math

import numpy as np

from ..backends.protocol import Array
from ..image.impulses import LONE_SHARE
from ..image.picture import Picture, measured_once, mix_afresh

SPIKE_NOISE = 1.4
"""Times what despiking takes off. Gaussian noise keeps edges of about 1.5 times that, and is unaffected."""


@measured_once
def despiked(picture: Picture, mixture: tuple[float, ...]) -> Array:
    return picture.backend.despike(mix_afresh(picture, mixture)[0], picture.labels)


@measured_once
def spike_noise(picture: Picture, mixture: tuple[float, ...]) -> float:
    """A deviation of white noise.

    Of clipped noise or sparse photons, despiking leaves a quiet ground with clumps as tall as objects.
    """
    calm = picture.sample(despiked(picture, mixture)[None]).neighbourhoods[0, 0]
    squares = np.square(picture.image_sample.mixed(mixture)[0] - calm)
    squares = np.sort(squares[np.isfinite(squares)])
    squares = squares[: math.ceil((1 - LONE_SHARE) * len(squares))]
    return SPIKE_NOISE * math.sqrt(squares.sum() / max(len(squares), 1))
