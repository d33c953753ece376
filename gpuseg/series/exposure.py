"""Undoing a change of gain and offset between two frames, while the object's share changes too.

A frame's sorted values are fitted by those of a mixture of an earlier frame's two sides. No pixel has to
stay where it was, and a frame that holds only one side fits as well as any.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import Array, HostArray, Label
from ..image.intensities import Intensities
from ..image.picture import Picture
from ..image.pixels import Pixels
from .sightings import share_of

RANKS, PART_RANKS = 32, 64
"""The sorted values of a frame, or of a part of it, are described by the means of so many equal runs."""
SHARES = np.sin(np.linspace(0, np.pi / 2, 129)) ** 2
"""Closest where a side is rare."""
RIM = 3
"""In pixels."""
LEAST_MISFIT = 2e-3
"""Of a frame's variance: about what sampling leaves."""
USUAL_CHANGE = 0.1
"""From one frame to the next, in the object's share and in the light."""
FLICKER = 1.4
FLAT = 1e-5
"""Values that vary less, in a frame of unit variance, say nothing of the gain."""


class Exposure(NamedTuple):
    """How a frame's values relate to the reference's: ``gain * reference + offset``."""

    gain: float
    offset: HostArray
    share: float
    """Of the pixels, that are like the object's."""
    level: float
    """The frame's mean, in the caller's units."""
    change: float = 0.0
    """Of the light since the last frame, in deviations of a frame with equal sides."""

    def is_like(self, last: "Exposure") -> bool:
        """Whether the light has hardly changed, or has only flickered. A closed shutter does more."""
        has_flickered = last.level / FLICKER < self.level < last.level * FLICKER
        return 1 / FLICKER < self.gain / last.gain < FLICKER and (self.change < 1 or has_flickered)


@dataclass(frozen=True, eq=False)
class Reference:
    """The values on each side of one frame's mask, on that frame's own scale."""

    intensities: Intensities
    means: HostArray
    """Of each channel, for each of the `SHARES`."""
    mixtures: HostArray
    """The brightness in `RANKS` runs, for each of the `SHARES`."""
    exposure: Exposure
    """The frame's own."""

    @classmethod
    def of(cls, picture: Picture, mask: Array) -> Self:
        axis, share = np.array(picture.intensities.brightness), share_of(picture, mask)
        parts, shares = zip(
            *_parts(picture, mask, share, SHARES), *_parts(picture, ~mask, 1 - share, 1 - SHARES), strict=True
        )
        samples, weights = [_values_in(picture, part) for part in parts], np.transpose(shares)
        values = np.concatenate([_ranked(axis @ sample, PART_RANKS) for sample in samples])
        order = np.argsort(values)
        mixtures = _means_by_rank(values[order], weights[:, order // PART_RANKS] / PART_RANKS, RANKS)
        means = weights @ [sample.mean(1) for sample in samples]
        level = float(picture.sample(picture.raw).pixels.mean())
        return cls(picture.intensities, means, mixtures, Exposure(1.0, np.zeros(len(axis)), share, level))

    def match(self, picture: Picture, last: Exposure) -> tuple[Picture, Exposure]:
        """`picture` on the reference's scale. Of equal fits, it takes the nearest to the `last` frame's."""
        sample, scale = picture.sample(picture.raw), _over_range(self.intensities, picture.intensities)
        exposure = self._exposure(scale.apply_to_sample(sample).pixels, float(sample.pixels.mean()), last)
        scale = replace(
            scale,
            matrix=scale.matrix / exposure.gain,
            offset=(scale.offset - exposure.offset) / exposure.gain,
        )
        matched = replace(picture, intensities=scale, image_sample=scale.apply_to_sample(sample))
        return replace(matched, measurements={}), exposure

    def _exposure(self, pixels: HostArray, level: float, last: Exposure) -> Exposure:
        axis = np.array(self.intensities.brightness)
        seen = _ranked(axis @ pixels, RANKS)
        centred = self.mixtures - self.mixtures.mean(1, keepdims=True)
        gains = ((centred * seen).mean(1) + FLAT * last.gain) / (np.square(centred).mean(1) + FLAT)
        offsets = seen.mean() - gains * self.mixtures.mean(1)
        misfit = (seen - gains[:, None] * centred).var(1) / (seen.var() + FLAT * last.gain**2)

        # The light's change counts on both sides alike, however rare one is.
        both = self.mixtures[len(SHARES) // 2]
        change = np.outer(gains - last.gain, both) + (offsets - axis @ last.offset)[:, None]
        changes = np.sqrt(np.square(change).mean(1) / (both.var() + FLAT)) / last.gain
        surprises = np.log1p(np.square([changes, SHARES - last.share]) / USUAL_CHANGE**2).sum(0)
        best = (2 * np.log(misfit + LEAST_MISFIT) + surprises).argmin()
        gain, offset = float(gains[best]), pixels.mean(1) - gains[best] * self.means[best]
        return Exposure(gain, offset, float(SHARES[best]), level, float(changes[best]))


def _parts(picture: Picture, side: Array, share: float, shares: HostArray) -> list[tuple[Array, HostArray]]:
    """A side's core and its blurred rim, each with its share of a frame of which the side has `shares`.

    The rim comes and goes with the other side, so that a frame of one side is pure.
    """
    radii = [
        min(round(RIM / step), size - 1) for step, size in zip(picture.spacing, picture.shape, strict=True)
    ]
    near = picture.backend.box_filter((~side & picture.counted).astype("float32")[None], radii, 1)[0]
    core = side & (near < 0.5 / (2 * RIM + 1) ** len(radii))
    if not 0 < (of_core := share_of(picture, core)) < share_of(picture, side):
        return [(side, shares)]
    of_rim = np.minimum((1 - of_core / share) * (1 - shares) / (1 - share), 1)
    return [(core, shares * (1 - of_rim)), (side & ~core, shares * of_rim)]


def _values_in(picture: Picture, side: Array) -> HostArray:
    labels = picture.labels | (~side).astype("uint8") * Label.IGNORED
    return Pixels(picture.backend, labels, picture.spacing, complete=False).sample(picture.image).pixels


def _ranked(values: HostArray, count: int) -> HostArray:
    return _means_by_rank(np.sort(values), np.full((1, len(values)), 1 / len(values)), count)[0]


def _means_by_rank(values: HostArray, weights: HostArray, count: int) -> HostArray:
    """Of `count` equal runs of sorted values, for each row of weights that sum to one."""
    # The rows are laid end to end, so that one interpolation serves all.
    below, sums = np.r_[0, weights.cumsum()], np.r_[0, (weights * values).cumsum()]
    edges = np.arange(len(weights) * count + 1) / count
    return count * np.diff(np.interp(edges, below, sums)).reshape(-1, count)


def _over_range(scale: Intensities, own: Intensities) -> Intensities:
    """The same map, clipped only where the frame's `own` is."""
    spans = scale.high - scale.low
    slopes = scale.matrix / np.where(spans > 0, spans, 1)
    offset = scale.offset + slopes @ (own.low - scale.low)
    return Intensities(own.low, own.high, slopes * (own.high - own.low), offset, scale.covariance)
