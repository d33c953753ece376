"""A few numbers for each small tile of a block, enough to tell an unusual tile from the rest."""

import math

import numpy as np

from ..backends.protocol import HostArray
from ..image.arrays import exact_float

HOT_PIXELS = 2
"""So many of a tile's highest and lowest values are left out."""
BAND_GROWTH = 4


class Tiling:
    """Equal tiles that cover a block. The last along each axis overlaps the one before, to stay whole."""

    def __init__(self, shape: tuple[int, ...], sides: tuple[int, ...]) -> None:
        self.sides = sides
        self.starts = [
            np.minimum(np.arange(0, size, side), size - side) for size, side in zip(shape, sides, strict=True)
        ]

    @property
    def corners(self) -> HostArray:
        """``(tiles, dimensions)``."""
        return np.stack(np.meshgrid(*self.starts, indexing="ij"), axis=-1).reshape(-1, len(self.sides))

    def cut(self, layer: HostArray) -> HostArray:
        """A new ``(tiles, pixels)`` array."""
        windows = np.lib.stride_tricks.sliding_window_view(layer, self.sides)
        return windows[np.ix_(*self.starts)].reshape(-1, math.prod(self.sides))


def profiles(tiling: Tiling, image: HostArray, counted: HostArray) -> HostArray:
    """``(tiles, features)``: the shape of each tile's distribution, in the image's units.

    The differences between channels are profiled too, since they show a change of correlation.
    """
    channels = np.where(counted, image.astype(exact_float(image.dtype), copy=False), np.nan)
    features = []
    for layer in *channels, *np.diff(channels, axis=0):
        means = _band_means(tiling.cut(layer))
        low, high = np.hsplit(means, 2)
        # Opposite bands, taken together, show a change of spread or of skew sooner than either does.
        features += [means, high - low[:, ::-1], np.diff(high + low[:, ::-1])]
    return np.hstack(features)


def _band_means(tiles: HostArray) -> HostArray:
    """Means of each row's sorted values, in bands that narrow toward the tails, where small objects show."""
    tiles.sort(axis=1)  # NaN goes last.
    pixels, counts = tiles.shape[1], np.isfinite(tiles).sum(axis=1, keepdims=True)
    ranks = [HOT_PIXELS * BAND_GROWTH**band for band in range(pixels.bit_length())]
    lower = np.ceil(np.array([rank for rank in ranks if 4 * rank <= pixels] or [0]) * counts / pixels)
    edges = np.hstack([lower, counts // 2, counts - lower[:, ::-1]]).astype(np.intp)
    sums = np.zeros((len(tiles), pixels + 1))
    np.cumsum(tiles, axis=1, dtype=np.float64, out=sums[:, 1:])
    widths = np.diff(edges)
    return np.diff(np.take_along_axis(sums, edges, axis=1)) / np.where(widths > 0, widths, np.nan)
