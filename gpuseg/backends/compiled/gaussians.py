"""Launches of gaussians.cu."""

import math

import numpy as np

from ..protocol import Array
from .components import ComponentKernels

FIXED_POINT_BITS = 54  # Of an int64's 63, which leaves room for an image whose mean square is up to 512.


class GaussianKernels(ComponentKernels):
    def fit_gaussians(self, moments: Array, ridge: float, means_only: bool) -> Array:
        channels, count = moments.shape[-1] - 1, math.prod(moments.shape[:-2])
        gaussians = self._empty(moments, (*moments.shape[:-2], gaussian_length(channels)), np.float64)
        self.launch("fit_gaussians", moments, gaussians, count, channels, ridge, means_only, threads=count)
        return gaussians

    def log_ratio(self, image: Array, gaussians: Array, limit: float) -> Array:
        settings = *_layout(image), len(gaussians), limit
        return self._map("log_ratio", (image, gaussians), image.shape[1:], np.float32, *settings)

    def ambiguous_region(self, image: Array, labels: Array, gaussians: Array, log_drop: float) -> Array:
        inputs = image, labels, gaussians
        return self._map("ambiguous_region", inputs, labels.shape, np.bool_, *_layout(image), log_drop)

    def component_log_ratio(
        self, image: Array, mask: Array, region: Array, force: Array, ridge: float, min_pixels: int
    ) -> Array:
        size, channels = _layout(image)
        roots = self.components(region)[0]
        slots, claimed = self._claim_slots(roots, mask, min_pixels)
        # Reading `claimed` would wait for the device, so make room for as many components as could qualify.
        capacity = max(size // max(2 * min_pixels, 1), 1)

        moments = self._zeros(image, (capacity, 2, 1 + channels, 1 + channels), np.int64)
        fixed_point_one = 2.0 ** (FIXED_POINT_BITS - size.bit_length())
        arrays = image, mask, roots, slots, moments
        self.launch("add_component_moments", *arrays, size, channels, capacity, fixed_point_one, threads=size)
        pairs = self._empty(image, (capacity, 2, gaussian_length(channels)), np.float64)
        self.launch(
            "fit_components", moments, claimed, pairs, channels, capacity, ridge, threads=2 * capacity
        )

        inputs = image, force, roots, slots, pairs
        return self._map("component_log_ratio", inputs, mask.shape, np.float32, size, channels, capacity)

    def _claim_slots(self, roots: Array, mask: Array, min_pixels: int) -> tuple[Array, Array]:
        """Number the components with `min_pixels` on each side: each root's number, and their count."""
        sizes = self._zeros(mask, (mask.size, 2), np.int64)
        self.launch("count_component_sides", roots, mask, sizes, mask.size, threads=mask.size)
        slots, claimed = self._empty(mask, mask.shape, np.int64), self._zeros(mask, (1,), np.int64)
        self.launch("claim_slots", roots, sizes, slots, claimed, mask.size, min_pixels, threads=mask.size)
        return slots, claimed


def _layout(image: Array) -> tuple[int, int]:
    """The number of pixels, and of channels."""
    return image.size // len(image), len(image)


def gaussian_length(channels: int) -> int:
    return channels + channels**2 + 1
