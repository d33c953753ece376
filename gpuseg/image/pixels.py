"""The pixels that count, and statistics over them that leave the image on the backend."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..backends.protocol import Array, Backend, Faces, HostArray, Label
from ..backends.sampling import scattered
from ..caching import lazy
from .summaries import Distribution, Sample


@dataclass(frozen=True, eq=False)
class Pixels:
    """A grid of labelled pixels on a backend."""

    backend: Backend
    labels: Array
    spacing: tuple[float, ...]
    """A pixel's size along each axis, in pixels of the image's finest axis."""
    complete: bool
    """Whether no pixel is ignored."""
    _coarser: dict[tuple[int, ...], "Pixels"] = field(default_factory=dict, init=False)

    @lazy
    def shape(self) -> tuple[int, ...]:
        return tuple(self.labels.shape)

    @lazy
    def dimensions(self) -> int:
        """2 or 3. A volume of one slice is a picture."""
        return max(2, sum(size > 1 for size in self.shape))

    @lazy
    def mean_side(self) -> float:
        """The geometric mean of the sides."""
        return mean_side(self.shape, self.spacing)

    @lazy
    def counted(self) -> Array:
        return self.labels != Label.IGNORED

    def factors(self, cell: float) -> tuple[int, ...]:
        """Pixels along each axis of a near-cubic cell of side `cell`."""
        return tuple(
            min(max(1, round(cell / step)), size) for step, size in zip(self.spacing, self.shape, strict=True)
        )

    def pooled(self, factors: tuple[int, ...]) -> "Pixels":
        """The grid of cells of `factors` pixels."""
        if max(factors) == 1:
            return self
        if factors not in self._coarser:
            spacing = tuple(step * factor for step, factor in zip(self.spacing, factors, strict=True))
            labels = self.backend.pool_labels(self.labels, factors)
            self._coarser[factors] = Pixels(self.backend, labels, spacing, self.complete)
        return self._coarser[factors]

    def without(self, mask: Array) -> "Pixels":
        """With those pixels ignored too."""
        return Pixels(self.backend, self.labels | mask.astype("uint8") * Label.IGNORED, self.spacing, False)

    def on_host(self, values: Array) -> HostArray:
        """NaN where nothing counts."""
        return self.backend.to_host(self.backend.xp.where(self.counted, values, math.nan))

    def spread(self, cells: Array, factors: tuple[int, ...]) -> Array:
        """Give each pixel the value of its cell."""
        for axis, factor in enumerate(factors):
            cells = cells.repeat(factor, axis) if factor > 1 else cells
        return self.backend.xp.ascontiguousarray(cells[tuple(map(slice, self.shape))])

    def near(self, mask: Array, radii: Sequence[int]) -> Array:
        """The pixels that have one of `mask` within so many along each axis."""
        shares = self.backend.box_filter(mask.astype("float32")[None], radii, 1)[0]
        return shares > 0.5 / math.prod(2 * radius + 1 for radius in radii)

    def within(self, mask: Array, reach: float) -> Array:
        """Likewise, for a reach in the units of the spacing."""
        return self.near(mask, [round(reach / step) for step in self.spacing])

    def along_outline(self, mask: Array, radii: Sequence[int]) -> "Pixels":
        """With only those pixels that are near both sides of a mask."""
        return Pixels.without(self, ~(self.near(mask, radii) & self.near(~mask, radii)))

    def holds_border(self, mask: Array) -> Array:
        """Whether it has most of the first and last pixels that count on each line, as a 0-d array."""
        return mask.take(self._border).sum() > len(self._border) / 2

    @lazy
    def _border(self) -> Array:
        """Their flat positions."""
        xp = np if self.complete else self.backend.xp
        ends = [xp.zeros(0, int)]
        for axis, size in enumerate(self.shape):
            stride, first, last = math.prod(self.shape[axis + 1 :]), 0, size - 1
            if not self.complete:
                counted = self.counted.reshape(-1, size, stride)
                first, last = counted.argmax(axis=1), last - counted[:, ::-1].argmax(axis=1)
            lines = xp.arange(0, self.labels.size, size * stride)[:, None] + xp.arange(stride)
            ends += [(lines + end * stride).ravel() for end in (first, last) if size > 1]
        border = xp.concatenate(ends)
        return self.backend.asarray(border) if self.complete else border[self.counted.take(border)]

    def tally_of(self, mask: Array, shares: Array | None = None) -> Array:
        """A `Tally` whose energy is the length of its outline, in pixels of the finest axis."""
        faces = Faces([1 / step for step in self.spacing], shares)
        return self.backend.tally(mask, mask, None, faces, self.labels)

    def download(self, *arrays: Array) -> list[HostArray]:
        """Bring small float64 arrays to the host in one transfer."""
        joined = self.backend.to_host(self.backend.xp.concatenate([array.reshape(-1) for array in arrays]))
        stops = itertools.accumulate(array.size for array in arrays)
        return [
            joined[stop - each.size : stop].reshape(each.shape)
            for stop, each in zip(stops, arrays, strict=True)
        ]

    def sample(self, stack: Array) -> Sample:
        """The same scattered, bounded choice of pixels each time."""
        return Sample(self.backend.to_host(self.backend.gather(stack, self.labels, self.sampled)))

    @lazy
    def sampled(self) -> Array:
        if self.complete:
            return self.backend.asarray(scattered(self.shape))
        candidates = self.backend.xp.flatnonzero(self.counted)
        return candidates[self.backend.asarray(scattered(candidates.shape))]

    @lazy
    def sampled_places(self) -> HostArray:
        """``(axes, n)``: where a sample's pixels lie."""
        flat = scattered(self.shape) if self.complete else self.backend.to_host(self.sampled)
        return np.array(np.unravel_index(flat, self.shape))

    def values_at(self, values: Array, places: HostArray) -> HostArray:
        """At places whose first axis holds their coordinates. NaN where none counts, or beyond the border."""
        flat = np.ravel_multi_index(tuple(places), self.shape, mode="clip")
        gathered = self.backend.gather(values[None], self.labels, self.backend.asarray(flat.ravel()))
        inside = np.all([(at >= 0) & (at < size) for at, size in zip(places, self.shape, strict=True)], 0)
        return np.where(inside, self.backend.to_host(gathered[0, 0]).reshape(flat.shape), np.nan)

    def distribution(self, values: Array) -> Distribution:
        return Distribution(self.backend.to_host(self.backend.float_histogram(values, self.labels)))

    def blur(self, stack: Array, sigma: float) -> Array:
        """A Gaussian blur to which ignored pixels add nothing."""
        if self.complete:
            return self._blur(stack, sigma)
        weight = self.counted.astype("float32")[None]
        return self._blur(stack * weight, sigma) / self.backend.xp.maximum(self._blur(weight, sigma), 1e-6)

    def _blur(self, stack: Array, sigma: float) -> Array:
        for axis, step in enumerate(self.spacing):
            reach = round(3 * sigma / step)
            taps = np.exp(-0.5 * np.square(np.arange(-reach, reach + 1) * step / sigma))
            stack = self.backend.correlate(stack, taps / taps.sum(), axis)
        return stack


def mean_side(shape: tuple[int, ...], spacing: tuple[float, ...]) -> float:
    """The geometric mean of a block's sides, leaving out those of one pixel."""
    sides = [size * step for size, step in zip(shape, spacing, strict=True) if size > 1] or [1.0]
    return float(math.prod(sides) ** (1 / len(sides)))


def principal_axes(covariance: HostArray) -> tuple[HostArray, HostArray]:
    """Variances in falling order, and their directions as rows, each pointing to brighter pixels."""
    variances, directions = np.linalg.eigh(covariance)
    axes = directions.T[::-1]
    return np.maximum(variances[::-1], 0), axes * np.where(axes.sum(1, keepdims=True) < 0, -1, 1)
