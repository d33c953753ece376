"""Noise that spans several pixels, as in ultrasound, CT or an enlarged image. Its specks are no objects."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.picture import Picture, measured_once
from ..image.pixels import Pixels
from ..image.summaries import signs
from .measures import WHITE_GRAIN, grain

SEGMENTS, SEGMENT_LENGTH = 192, 48
WIDEST = SEGMENT_LENGTH // 3
INDEPENDENT = -0.25
"""The correlation of the signs of successive steps. It is -1/3 between independent values of any law."""
MOST_ELONGATION = 6
"""Of specks that are one pixel across. What is longer is light or a line."""
PATCH_RADIUS = {2: 4, 3: 2}
"""In widths of the mottle: about a hundred independent values."""
MOST_PATCHES, FEWEST_PATCHES = 128, 8
LIKE_NOISE, PURE_NOISE = 0.035, 0.02
"""Of `Law.misfit`. Speckle gives 0.01, and small objects in a crowd mostly over 0.04."""
POWERS = np.linspace(0.001, 1.1, 12)
GAUSSIAN_POWERS = 0.15, 0.45
"""Lower ones have a long dark tail, and higher ones a long bright tail."""


class Law(NamedTuple):
    """The power of an exponential variable that some values follow best.

    Speckle's intensity is the first power, its amplitude the root, and its logarithm the limit at 0.
    Objects follow none: they make a second level, or a tail of their own.
    """

    misfit: float = math.inf
    """As a share of the range of the central two thirds, and beyond what sampling gives."""
    power: float = 0.0
    """Negative if the values are inverted."""

    @property
    def may_be_speckle(self) -> bool:
        """Whether it is like noise, with specks that a Gaussian would not make."""
        return self.misfit < LIKE_NOISE and not GAUSSIAN_POWERS[0] < abs(self.power) < GAUSSIAN_POWERS[1]

    @property
    def is_speckle(self) -> bool:
        # The gaps between packed grains make much the same dark tail as a logarithm or an inversion.
        most = PURE_NOISE if self.power > GAUSSIAN_POWERS[1] else PURE_NOISE / 2
        return self.may_be_speckle and self.power > 0 and self.misfit < most


class Mottle(NamedTuple):
    widths: tuple[int, ...]
    """The pixels along each axis after which the noise has forgotten itself. All are 1 if it is white."""
    side: float = 1.0
    """In pixels, of a square or a cube that holds one independent value."""
    reach: float = 1.0
    """The longest width, in pixels of the finest axis."""
    law: Law = Law()


@measured_once
def measure_mottle(picture: Picture) -> Mottle:
    if _seems_white(picture):
        return Mottle((1,) * len(picture.shape))
    return mottle_at(picture, picture.brightness[0], picture.sampled_places)


def mottle_at(picture: Picture, values: Array, places: HostArray) -> Mottle:
    """Around some of ``(axes, n)`` places."""
    white, places = Mottle((1,) * len(picture.shape)), places[:, :: max(places.shape[1] // SEGMENTS, 1)]
    segments = picture.values_at(values, _segments(places, picture.shape))
    widths = tuple(map(_width, segments))
    if 0 in widths or max(widths) == 1 or min(widths) == 1 < max(widths) / MOST_ELONGATION:
        return white
    if (law := law_around(picture, values, places, widths)).misfit > LIKE_NOISE:
        return white  # Those were the widths of a clean image's structures.
    reach = max(width * step for width, step in zip(widths, picture.spacing, strict=True) if width > 1)
    return Mottle(widths, math.prod(widths) ** (1 / picture.dimensions), reach, law)


def is_noisy(picture: Picture) -> bool:
    return grain(picture) >= WHITE_GRAIN or measure_mottle(picture).side > 1


def law_around(grid: Pixels, values: Array, places: HostArray, widths: tuple[int, ...]) -> Law:
    """Of the values at and around ``(axes, n)`` places, whatever their level and spread at each."""
    places = places[:, :: -(-places.shape[1] // MOST_PATCHES) or 1]
    is_long = np.floor_divide(grid.shape, widths) > 2 * PATCH_RADIUS[3]
    radii = PATCH_RADIUS[max(is_long.sum(), 2)] * is_long
    steps = np.indices((2 * radii + 1).tolist()).reshape(len(radii), -1) - radii[:, None]
    patches = grid.values_at(values, places[:, :, None] + (steps.T * widths).T[:, None])
    size, counts = patches.shape[1], (~np.isnan(patches)).sum(1)
    patches, counts = patches[2 * counts > size], counts[2 * counts > size]
    if len(patches) < FEWEST_PATCHES or is_long.sum() < 2:
        return Law()

    ranks = (np.linspace(0, 1, size) * (counts[:, None] - 1)).round().astype(int)
    ranked = np.take_along_axis(np.sort(patches), ranks, 1)
    low, middle, high = ranked[:, [size // 6, size // 2, -1 - size // 6]].T[..., None]
    typical = np.median((np.hstack([ranked, patches[:, [size // 2]]]) - middle) / (high - low + 1e-9), 0)
    (least, *_, greatest, own), inner = typical, typical[1:-2]
    # The places' own values may be the greatest of a patch, but not far beyond the others.
    if not abs(own - (greatest + least) / 2) < 0.6 * (greatest - least):
        return Law()
    # The typical value of each rank, under each power and inverted. The ends of a sample scatter.
    powers = (-np.log1p(-(np.arange(1, size - 1) + 0.7) / (size + 0.4))) ** POWERS[:, None]
    powers = np.vstack([powers, powers[:, ::-1]])
    explained = np.square((powers - powers.mean(1, keepdims=True)) @ inner / len(inner)) / powers.var(1)
    unexplained = inner.var() - explained.max() - 1 / (size * len(patches))
    return Law(math.sqrt(max(unexplained, 0)), np.r_[POWERS, -POWERS][explained.argmax()])


def _seems_white(picture: Picture) -> bool:
    """A quick test: in white noise, a pixel that is above one neighbour tends to be above the next too."""
    values = picture.image_sample.mixed(picture.intensities.brightness)
    ways = signs(values[1:] - values[0])[np.greater(picture.shape, 1)]
    return bool((ways * np.roll(ways, 1, 0)).sum() >= -INDEPENDENT * np.count_nonzero(ways))


def _segments(places: HostArray, shape: tuple[int, ...]) -> HostArray:
    """``(axes, along which, n, length)``: short lines from the places, moved to fit in the image."""
    room = np.maximum(np.subtract(shape, SEGMENT_LENGTH), 0)[:, None, None]
    along = np.eye(len(shape), dtype=int)[..., None]
    starts = np.where(along, np.minimum(places[:, None], room), places[:, None])
    return starts[..., None] + along[..., None] * np.arange(SEGMENT_LENGTH)


def _width(segments: HostArray) -> int:
    """The least lag at which they turn as often as independent values do, or 0 if there is none."""
    segments = segments.astype(np.float32)
    # The quieter half have the fewest edges.
    energy = np.fmax(abs(segments - segments[:, :1]), 0).sum(1)
    segments = segments[np.argsort(energy)[: (len(energy) + 1) // 2]]
    for lag in range(1, WIDEST + 1):
        ways = signs(segments[:, lag:] - segments[:, :-lag])
        if (ways[:, lag:] * ways[:, :-lag]).sum() <= INDEPENDENT * np.count_nonzero(ways[:, lag:]):
            return lag
    return 0
