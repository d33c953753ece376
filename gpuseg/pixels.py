"""The pixels that count, and statistics over them that leave the image on the backend."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .backends.protocol import Array, Backend, HostArray, Label

SAMPLE_SIZE = 1 << 14
SCATTERING_PRIME = 2654435761


@dataclass(frozen=True, eq=False)
class Pixels:
    """A grid of labelled pixels on a backend."""

    backend: Backend
    labels: Array
    spacing: tuple[float, ...]
    """A pixel's size along each axis, in pixels of the image's finest axis."""
    complete: bool
    """Whether no pixel is ignored."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.labels.shape)

    @property
    def dimensions(self) -> int:
        """2 or 3. A volume of one slice is a picture."""
        return max(2, sum(size > 1 for size in self.shape))

    @property
    def mean_side(self) -> float:
        """The geometric mean of the sides."""
        return mean_side(self.shape, self.spacing)

    @cached_property
    def counted(self) -> Array:
        return self.labels != Label.IGNORED

    def factors(self, cell: float) -> tuple[int, ...]:
        """Pixels along each axis of a near-cubic cell of side `cell`."""
        return tuple(
            min(max(1, round(cell / step)), size) for step, size in zip(self.spacing, self.shape, strict=True)
        )

    def radii(self, length: float) -> tuple[int, ...]:
        """`length` in whole pixels along each axis."""
        return tuple(
            min(round(length / step), size - 1) for step, size in zip(self.spacing, self.shape, strict=True)
        )

    def pooled(self, factors: tuple[int, ...]) -> "Pixels":
        """The grid of cells of `factors` pixels."""
        if max(factors) == 1:
            return self
        spacing = tuple(step * factor for step, factor in zip(self.spacing, factors, strict=True))
        return Pixels(self.backend, self.backend.pool_labels(self.labels, factors), spacing, self.complete)

    def spread(self, cells: Array, factors: tuple[int, ...]) -> Array:
        """Give each pixel the value of its cell."""
        for axis, factor in enumerate(factors):
            cells = cells.repeat(factor, axis) if factor > 1 else cells
        return self.backend.xp.ascontiguousarray(cells[tuple(map(slice, self.shape))])

    def coverage(self, mask: Array, factors: tuple[int, ...]) -> Array:
        """The share of each cell that `mask` covers."""
        return self.backend.pool(mask.astype("float32")[None], self.labels, factors)[0]

    def sample(self, stack: Array) -> HostArray:
        """Float64 ``(channels, n)`` on the host: the same scattered, bounded choice of pixels each time."""
        chosen = stack.reshape(len(stack), -1)[:, self._sampled]
        return self.backend.to_host(chosen).astype(np.float64)

    @cached_property
    def _sampled(self) -> Array:
        candidates = None if self.complete else self.backend.xp.flatnonzero(self.counted)
        count = math.prod(self.shape) if candidates is None else len(candidates)
        chosen = self.backend.asarray(np.sort(np.arange(min(count, SAMPLE_SIZE)) * SCATTERING_PRIME % count))
        return chosen if candidates is None else candidates[chosen]

    def side_moments(self, stack: Array, mask: Array) -> HostArray:
        """`Backend.moments`, on the host."""
        return self.backend.to_host(self.backend.moments(stack, mask, self.labels))

    def mean_and_covariance(self, stack: Array) -> tuple[HostArray, HostArray]:
        moments = self.side_moments(stack, self.counted)[0]
        moments = moments / moments[0, 0]
        mean = moments[0, 1:]
        return mean, moments[1:, 1:] - np.outer(mean, mean)

    def blur(self, stack: Array, sigma: float) -> Array:
        """A Gaussian blur to which ignored pixels add nothing."""
        sigmas = [sigma / step for step in self.spacing]
        if self.complete:
            return gaussian_blur(self.backend, stack, sigmas)
        weight = self.counted.astype("float32")[None]
        coverage = gaussian_blur(self.backend, weight, sigmas)
        return gaussian_blur(self.backend, stack * weight, sigmas) / self.backend.xp.maximum(coverage, 1e-6)


def mean_side(shape: tuple[int, ...], spacing: tuple[float, ...]) -> float:
    """The geometric mean of a block's sides, leaving out those of one pixel."""
    sides = [size * step for size, step in zip(shape, spacing, strict=True) if size > 1] or [1.0]
    return float(math.prod(sides) ** (1 / len(sides)))


def gaussian_taps(sigma: float) -> HostArray:
    reach = round(3 * sigma)
    taps = np.exp(-0.5 * np.square(np.arange(-reach, reach + 1) / sigma))
    return np.divide(taps, taps.sum(), out=taps)


def gaussian_blur(backend: Backend, stack: Array, sigmas: list[float]) -> Array:
    for axis, sigma in enumerate(sigmas):
        stack = backend.correlate(stack, gaussian_taps(sigma), axis)
    return stack


def principal_axes(covariance: HostArray) -> tuple[HostArray, HostArray]:
    """Variances in falling order, and their directions as rows, each pointing to brighter pixels."""
    variances, directions = np.linalg.eigh(covariance)
    axes = directions.T[::-1]
    return np.maximum(variances[::-1], 0), axes * np.where(axes.sum(1, keepdims=True) < 0, -1, 1)
