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
"""``"intensity"``, ``"detail"``, ``"texture"``, or one mixture of the channels."""
LIGHT_RADIUS = {2: 4, 3: 3}
"""Two passes of this box average the noise to under a tenth, and still follow the light."""


@measured_once
def detail(picture: Picture) -> Array:
    """The image less its local mean, and over its local deviation, since light changes both."""
    backend, radii = (
        picture.backend,
        [round(LIGHT_RADIUS[picture.dimensions] / step) for step in picture.spacing],
    )
    weight = picture.counted.astype("float32")[None]
    scale = weight / backend.xp.maximum(backend.box_filter(weight, radii, 2), 1e-6)
    rest = picture.image * weight - backend.box_filter(picture.image * weight, radii, 2) * scale
    variance = backend.box_filter((rest * rest).sum(axis=0, keepdims=True), radii, 2) * scale
    return rest / backend.xp.maximum(variance, LEAST_NOISE**2) ** 0.5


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
    return (
        picture.image
        if features == "intensity"
        else {"detail": detail, "texture": texture}[features](picture)
    )


def fit_quantiser(picture: Picture, features: Features, count: int) -> Quantiser:
    if features in ("detail", "texture"):
        return quantiser_for(picture.sample(feature_stack(picture, features)).pixels, count)
    # The ranges' ends stand for a rare object that the sample may have missed.
    colours = np.column_stack([picture.intensities.ends, picture.image_sample.pixels])
    return quantiser_for(np.array([features]) @ colours if isinstance(features, tuple) else colours, count)


@measured_once
def quantised(picture: Picture, features: Features, quantiser: Quantiser) -> Array:
    return quantiser.apply(picture.backend, feature_stack(picture, features))
