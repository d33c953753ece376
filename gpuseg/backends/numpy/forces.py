"""Moments of each side, and the scale and bias of a force."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import HostArray, Label
from .densities import PIXELS_IN_CACHE
from .grids import cell_sums

SAMPLED_BLOCKS = 4096
SCATTERING_PRIME = 2654435761
MEDIAN_NORMAL_DIFFERENCE = 0.954  # median |a - b| of two standard normal variables
LEAST_NOISE = 1e-20


def moments(stack: HostArray, mask: HostArray, labels: HostArray) -> HostArray:
    counted = labels != Label.IGNORED
    sides = (mask & counted).ravel(), (~mask & counted).ravel()
    pixels = stack.reshape(len(stack), -1)
    sums = np.zeros((2, 1 + len(stack), 1 + len(stack)))
    for start in range(0, mask.size, PIXELS_IN_CACHE):
        part = slice(start, start + PIXELS_IN_CACHE)
        for total, side in zip(sums, sides, strict=True):
            members = pixels[:, part].compress(side[part], axis=1).astype(np.float64)
            total[0, 0] += members.shape[1]
            total[0, 1:] += members.sum(1)
            total[1:, 1:] += np.einsum("in,jn->ij", members, members)
    sums[:, 1:, 0] = sums[:, 0, 1:]
    return sums


def force_noise(
    force: HostArray,
    mask: HostArray,
    labels: HostArray,
    moments: HostArray,
    factors: Sequence[int],
    floor: float,
) -> HostArray:
    mean_in, mean_out = moments[:, 0, 1] / np.maximum(moments[:, 0, 0], 1)
    gap = np.float32(mean_out - mean_in)
    counted = labels != Label.IGNORED
    counts = cell_sums(counted, factors)
    # With the gap closed, the boundary does not count as noise.
    means = cell_sums((force + gap * mask) * counted, factors) / np.maximum(counts, 1)
    volume = math.prod(factors)
    differences = _sampled_differences(means, usable=2 * counts > volume)
    upper_median = np.sort(differences)[len(differences) // 2] if len(differences) else 0.0
    noise = math.sqrt(volume) * upper_median / MEDIAN_NORMAL_DIFFERENCE
    return np.array([max(noise, floor * abs(gap), LEAST_NOISE)], np.float32)


def _sampled_differences(means: HostArray, usable: HostArray) -> HostArray:
    """|difference| between each of a scattered sample of blocks and its next neighbours."""
    chosen = np.arange(min(means.size, SAMPLED_BLOCKS)) * SCATTERING_PRIME % means.size
    differences = []
    for axis, position in enumerate(np.unravel_index(chosen, means.shape)):
        here = chosen[position + 1 < means.shape[axis]]
        there = here + math.prod(means.shape[axis + 1 :])
        both_usable = usable.flat[here] & usable.flat[there]
        differences.append(np.abs(means.flat[here] - means.flat[there])[both_usable])
    return np.concatenate(differences)


def bias_force(force: HostArray, prior: HostArray | None, mask: HostArray, inertia: float) -> HostArray:
    biased = force + np.where(mask, np.float32(-inertia), np.float32(inertia))
    return biased if prior is None else np.add(biased, prior, out=biased)
