"""Moments of each side, and the scale of a force."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import MEDIAN_NORMAL_DIFFERENCE, Force, HostArray, Label, Lookup
from .blocks import PIXELS_IN_CACHE, runs
from .grids import cell_sums, force_in

SAMPLED_PAIRS = {2: 45, 3: 10}
"""Pairs of blocks along each axis, which makes about 8000 blocks in all."""
LEAST_NOISE = 1e-20


def moments(stack: HostArray, mask: HostArray | None, labels: HostArray) -> HostArray:
    pixels = stack.reshape(len(stack), -1)
    sums = np.zeros((2, 1 + len(stack), 1 + len(stack)))
    for part in runs(labels.size, PIXELS_IN_CACHE // len(stack)):
        counted = labels.ravel()[part] != Label.IGNORED
        inside = counted if mask is None else mask.ravel()[part]
        for total, side in zip(sums, (inside & counted, ~inside & counted), strict=True):
            members = np.array([channel[side] for channel in pixels[:, part]], np.float64)
            total[0, 0] += members.shape[1]
            total[0, 1:] += members.sum(1)
            total[1:, 1:] += np.einsum("in,jn->ij", members, members)
    sums[:, 1:, 0] = sums[:, 0, 1:]
    return sums


def force_noise(
    force: Force,
    mask: HostArray,
    labels: HostArray,
    moments: HostArray,
    factors: Sequence[int],
    floor: float,
    least: float,
    stray: float,
) -> HostArray:
    mean_in, mean_out = moments[:, 0, 1] / np.maximum(moments[:, 0, 0], 1)
    gap = np.float32(mean_out - mean_in)
    lines = [
        _sampled_lines(size, factor, SAMPLED_PAIRS[mask.ndim])
        for size, factor in zip(mask.shape, factors, strict=True)
    ]

    def sample(pixels: HostArray) -> HostArray:
        for axis, chosen in enumerate(lines):
            pixels = pixels.take(chosen, axis)
        return pixels

    counted = sample(labels) != Label.IGNORED
    counts, volume = cell_sums(counted, factors), math.prod(factors)
    # With the gap closed, the boundary does not count as noise.
    sums = cell_sums((force_in(force, sample) + gap * sample(mask)) * counted, factors)
    means = np.where(2 * counts > volume, sums / np.maximum(counts, 1), np.nan)
    pairs = (means.swapaxes(0, axis) for axis in range(mask.ndim) if means.shape[axis] > 1)
    differences = np.concatenate([[], *(np.abs(blocks[::2] - blocks[1::2]).ravel() for blocks in pairs)])
    differences = np.sort(differences[~np.isnan(differences)])
    upper_median = differences[len(differences) // 2] if len(differences) else 0.0
    noise = math.sqrt(volume) * upper_median / MEDIAN_NORMAL_DIFFERENCE
    if isinstance(force, Lookup) and (strongest := np.abs(force.table).max()) < stray:
        least *= strongest / stray
    return np.array([max(noise, floor * abs(gap), least, LEAST_NOISE)], np.float32)


def _sampled_lines(size: int, factor: int, most: int) -> HostArray:
    """Along one axis, the pixels of evenly spread pairs of whole blocks, or of the first block alone."""
    if (pairs := size // (2 * factor)) == 0:
        return np.arange(min(factor, size))
    count = min(pairs, most)
    chosen = (2 * np.arange(count) + 1) * pairs // (2 * count)
    return np.add.outer(2 * factor * chosen, np.arange(2 * factor)).ravel()
