"""What a density is a density of: intensities, or the responses of a filter bank."""

import itertools
from typing import TypeAlias

import numpy as np

from ..backends.protocol import Array
from ..image.picture import Picture, measured_once, mixed
from .quantisers import Quantiser, quantiser_for

FILTER_REACH = 16
"""Three deviations of the widest blur, and of the blur of its strength."""
Features: TypeAlias = str | tuple[float, ...]
"""``"intensity"``, ``"texture"``, or one mixture of the channels."""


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


def feature_stack(picture: Picture, features: Features) -> Array:
    if isinstance(features, tuple):
        return mixed(picture, features)
    return texture(picture) if features == "texture" else picture.image


def fit_quantiser(picture: Picture, features: Features, count: int) -> Quantiser:
    if features == "texture":
        return quantiser_for(picture.sample(texture(picture)).pixels, count)
    # The ranges' ends stand for a rare object that the sample may have missed.
    colours = np.column_stack([picture.intensities.ends, picture.image_sample.pixels])
    return quantiser_for(np.array([features]) @ colours if isinstance(features, tuple) else colours, count)


@measured_once
def quantised(picture: Picture, features: Features, quantiser: Quantiser) -> Array:
    return quantiser.apply(picture.backend, feature_stack(picture, features))
