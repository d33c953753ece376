"""What a density is a density of: intensities, lit or not, or the responses of a filter bank."""

import itertools
from typing import TypeAlias

import numpy as np

from ..backends.protocol import Array
from ..image.picture import Picture, measured_once, mixed
from .agreement import LEAST_NOISE
from .quantisers import Quantiser, quantiser_for

FILTER_REACH = 16
"""Three deviations of the widest blur, and of the blur of its strength."""
Features: TypeAlias = str | tuple[float, ...]
"""``"intensity"``, one of `FILTERS`, or one mixture of the channels."""
LIGHT_RADIUS = {2: 4, 3: 3}
"""Two passes of this box average the noise to under a tenth, and still follow the light."""


@measured_once
def detail(picture: Picture) -> Array:
    """The image less its local mean, which holds the light."""
    counted = picture.image * picture.counted
    return counted - _local_mean(picture, counted)


@measured_once
def standardised(picture: Picture) -> Array:
    """The detail over its local deviation, which light may change too."""
    rest = detail(picture)
    variance = _local_mean(picture, (rest * rest).sum(axis=0, keepdims=True))
    return rest / picture.backend.xp.maximum(variance, LEAST_NOISE**2) ** 0.5


def _local_mean(picture: Picture, stack: Array) -> Array:
    """It is 0 at ignored pixels, as the stack must be."""
    backend, weight = picture.backend, picture.counted.astype("float32")[None]
    radii = [round(LIGHT_RADIUS[picture.dimensions] / step) for step in picture.spacing]
    sums, counts = (backend.box_filter(each, radii, 2) for each in (stack, weight))
    return sums * (weight / backend.xp.maximum(counts, 1e-6))


@measured_once
def texture(picture: Picture) -> Array:
    """The image, and the local strength of its slopes in each direction and of three bands of detail."""
    xp = picture.backend.xp
    blurs = [picture.brightness, *(picture.blur(picture.brightness, sigma) for sigma in (1, 2, 4))]
    central = np.array([-0.5, 0, 0.5])
    slopes = [
        picture.backend.correlate(blurs[1], central / step, axis) for axis, step in enumerate(picture.spacing)
    ]
    diagonals = [a + sign * b for a, b in itertools.combinations(slopes, 2) for sign in (1, -1)]
    bands = [finer - coarser for finer, coarser in itertools.pairwise(blurs)]
    strengths = picture.blur(xp.abs(xp.concatenate([*slopes, *diagonals, *bands])), 1)
    return xp.concatenate([picture.image, strengths])


FILTERS = {"detail": detail, "standardised": standardised, "texture": texture}


def feature_stack(picture: Picture, features: Features) -> Array:
    if isinstance(features, tuple):
        return mixed(picture, features)
    return FILTERS[features](picture) if features in FILTERS else picture.image


def fit_quantiser(picture: Picture, features: Features, count: int) -> Quantiser:
    if features in FILTERS:
        return quantiser_for(picture.sample(feature_stack(picture, features)).pixels, count)
    # The ranges' ends stand for a rare object that the sample may have missed.
    colours = np.column_stack([picture.intensities.ends, picture.image_sample.pixels])
    return quantiser_for(np.array([features]) @ colours if isinstance(features, tuple) else colours, count)


@measured_once
def quantised(picture: Picture, features: Features, quantiser: Quantiser) -> Array:
    return quantiser.apply(picture.backend, feature_stack(picture, features))
