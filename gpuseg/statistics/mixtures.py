"""The mixtures of an image's channels that could show its objects."""

import math
from collections.abc import Iterator

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.intensities import clearest_mixture, of_unit_variance
from ..image.picture import Picture, measured_once
from ..image.pixels import principal_axes
from .moments import longest_pixel
from .quantisers import FAINT_VARIANCE
from .storage import block_tint
from .trends import ROUNDS

ALIKE = 0.95
"""The correlation of two mixtures that show the same."""
OFF_GROUND = 16
"""In squared distances from the ground's colour that hold a third of the pixels. Noise stays within."""
FEWEST_MISSED = 0.08
"""Of the objects' pixels. Fewer may be the coloured fringes of the others."""


def mixtures(picture: Picture) -> Iterator[tuple[float, ...]]:
    """From the likeliest on, as far as they differ."""
    covariance = picture.intensities.covariance
    yield picture.intensities.brightness
    tried = [np.array(picture.intensities.brightness) / math.sqrt(principal_axes(covariance)[0][0])]
    for find in (_clearest_mixture, _second_mixture, _oddest_mixture) if len(covariance) > 1 else ():
        mixture = find(picture)
        if all(abs(mixture @ covariance @ other) < ALIKE for other in tried):
            tried.append(mixture)
            yield tuple(mixture.tolist())


@measured_once
def joint_mixture(picture: Picture) -> tuple[float, ...] | None:
    """If objects have several colours, and brightness misses some: Fisher's discriminant from the ground."""
    covariance = picture.intensities.covariance
    if len(covariance) == 1:
        return None
    ridge = FAINT_VARIANCE * np.eye(len(covariance))
    if not (objects := _off_ground(picture, ridge)).size:
        return None
    joint = of_unit_variance(np.linalg.solve(covariance + ridge, objects.mean(1)), covariance)

    is_missed = (_heights(np.array(picture.intensities.brightness) @ objects) < 0.25) & (
        _heights(joint @ objects) > 0.5
    )
    return tuple(joint.tolist()) if is_missed.mean() > FEWEST_MISSED else None


def _off_ground(picture: Picture, ridge: HostArray) -> HostArray:
    """The pixels that are far from the ground's colour, as their neighbours are, less that colour."""
    sample = picture.image_sample
    pixels = sample.pixels
    centre, spread = np.sort(pixels)[:, [pixels.shape[1] // 2]], np.eye(len(pixels))
    for _ in range(ROUNDS):  # The nearest third is ground.
        distances = _squared_distances(pixels - centre, spread)
        near = np.sort(distances)[len(distances) // 3]
        ground = pixels[:, distances <= near]
        centre, spread = ground.mean(1, keepdims=True), np.cov(ground, bias=True) + ridge
    offsets = sample.neighbourhoods - centre
    is_ground = _squared_distances(offsets, spread) <= OFF_GROUND * near
    is_ground |= (abs(offsets) <= block_tint(picture)).all(1)
    return np.asarray(offsets[0][:, ~is_ground.any(0) & ~np.isnan(offsets[0, 0])])


def _squared_distances(offsets: HostArray, spread: HostArray) -> HostArray:
    return np.asarray((offsets * (np.linalg.inv(spread) @ offsets)).sum(-2))


def _heights(offsets: HostArray) -> HostArray:
    """On the leading side, as shares of the upper quartile."""
    return np.asarray(offsets * np.sign(offsets.sum()) / (np.sort(abs(offsets))[-len(offsets) // 4] + 1e-30))


def _clearest_mixture(picture: Picture) -> HostArray:
    return clearest_mixture(picture.image_sample, picture.intensities.covariance)


def _second_mixture(picture: Picture) -> HostArray:
    """The second principal axis of the cells' means, whose first may be the light."""
    sample = picture.pooled(picture.factors(4)).sample(_cell_means(picture)).pixels
    return of_unit_variance(principal_axes(np.cov(sample, bias=True))[1][1], picture.intensities.covariance)


def _oddest_mixture(picture: Picture) -> HostArray:
    """Toward the oddest cell, since an object may be too rare for a sample to hold its colour."""
    backend, (variances, axes) = picture.backend, principal_axes(picture.intensities.covariance)
    whitening = axes / np.sqrt(variances + FAINT_VARIANCE)[:, None]
    oddest = longest_pixel(backend, backend.mix(_cell_means(picture), whitening, np.zeros(len(axes))))
    return of_unit_variance(oddest @ whitening, picture.intensities.covariance)


@measured_once
def _cell_means(picture: Picture) -> Array:
    return picture.backend.pool(picture.image, picture.labels, picture.factors(4))
