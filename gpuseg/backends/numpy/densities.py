"""From pixels to bins, from bins to densities, and from densities to a force."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Counted, HostArray, Label, Smoothing, SpeedForm, SpeedRule, Speeds, cell_shape
from .blocks import PIXELS_IN_CACHE, runs, slabs
from .neighbours import crossings, neighbours

FEW_CHANGES = 1 / 64
"""Beyond this share of the pixels, counting afresh is quicker than updating."""


def quantise(values: HostArray, low: float, high: float, count: int) -> HostArray:
    bins = np.empty(values.size, np.uint8)
    for part in runs(values.size):
        position = values.ravel()[part] - np.float32(low)
        position *= np.float32(count / (high - low))
        bins[part] = np.clip(position, 0, count - 1, out=position)
    return bins.reshape(values.shape)


def nearest_word(stack: HostArray, codebook: HostArray) -> HostArray:
    words = codebook.astype(np.float32)
    half_norms = np.square(words).sum(1) / 2
    pixels = stack.reshape(len(stack), -1).T
    nearest = np.empty(len(pixels), np.uint8)
    for part in runs(len(pixels), PIXELS_IN_CACHE // len(words)):
        nearest[part] = (half_norms - pixels[part] @ words.T).argmin(1)
    return nearest.reshape(stack.shape[1:])


def histograms(
    bins: HostArray, mask: HostArray, labels: HostArray, count: int, earlier: Counted | None = None
) -> HostArray:
    if earlier is not None:
        _update(earlier.histograms, bins, mask, earlier.mask, labels)
        return earlier.histograms
    # A pixel's group is its row in the result; ignored pixels go to rows that are dropped.
    group = (~mask).view(np.uint8).ravel() * np.uint8(2)
    for _, before, after in crossings(mask, labels):
        group[before] |= 1
        group[after] |= 1
    group[labels.ravel() == Label.IGNORED] = 4
    totals = np.zeros(5 * count, np.int64)
    for part in runs(mask.size):
        totals += np.bincount(group[part] * np.uint16(count) + bins.ravel()[part], minlength=len(totals))
    return totals[: 4 * count].reshape(2, 2, count)


def _update(
    counts: HostArray, bins: HostArray, mask: HostArray, previous: HostArray, labels: HostArray
) -> None:
    stale = (mask != previous).ravel()
    if np.count_nonzero(stale) > FEW_CHANGES * mask.size:
        counts[...] = histograms(bins, mask, labels, counts.shape[-1])
        return
    for around in neighbours(np.flatnonzero(stale), labels):
        stale[around] = True
    here = np.flatnonzero(stale)
    here = here[labels.take(here) != Label.IGNORED]
    surroundings = np.stack(neighbours(here, labels))
    for sides, sign in (previous, -1), (mask, 1):
        inside = sides.take(here)
        group = 2 * ~inside + (sides.take(surroundings) != inside).any(0)
        keys = group * counts.shape[-1] + bins.take(here)
        counts += sign * np.bincount(keys, minlength=counts.size).reshape(counts.shape)


def block_histograms(bins: HostArray, labels: HostArray, factors: Sequence[int], count: int) -> HostArray:
    counts = np.empty((count, *cell_shape(bins.shape, factors)), np.float32)
    cell = None
    for rows, cells in slabs(bins.shape, factors[0]):
        slab = bins[rows]
        shape = cell_shape(slab.shape, factors)
        if cell is None or cell.shape != slab.shape:
            along_axes = (np.arange(size) // factor for size, factor in zip(slab.shape, factors, strict=True))
            cell = np.ravel_multi_index(np.ix_(*along_axes), shape) * (count + 1)
        # Ignored pixels go to one more bin, which is dropped.
        keys = cell + np.where(labels[rows] == Label.IGNORED, np.uint16(count), slab)
        totals = np.bincount(keys.ravel(), minlength=math.prod(shape) * (count + 1))
        counts[:, cells] = np.moveaxis(totals.reshape(*shape, -1), -1, 0)[:count]
    return counts


def speeds(histograms: HostArray, distances: HostArray, smoothing: Smoothing, rule: SpeedRule) -> Speeds:
    counts = histograms.sum(1)
    areas = np.maximum(counts.sum(1), 1.0)
    kernel = (1 - smoothing.tail) * _gaussian_kernel(
        distances, smoothing.width * areas.min() ** -smoothing.exponent
    )
    kernel += smoothing.tail * _gaussian_kernel(distances, smoothing.tail_width)
    weights = histograms[:, 0] + smoothing.boundary_weight * histograms[:, 1]
    densities = weights / np.maximum(weights.sum(1, keepdims=True), 1e-30) @ kernel.T

    table = np.clip(_speed(densities, areas, rule) @ kernel, -rule.limit, rule.limit).astype(np.float32)
    terms = np.stack([np.ones(len(table)), table])
    return Speeds(table, densities, np.einsum("sn,in,jn->sij", counts, terms, terms))


def _gaussian_kernel(distances: HostArray, width: float) -> HostArray:
    """Column j is where a pixel of bin j spreads its mass. None leaves at the ends of the range."""
    kernel = np.exp(-0.5 * np.square(distances / max(width, 1e-30)))
    return kernel / kernel.sum(0)


def _speed(densities: HostArray, areas: HostArray, rule: SpeedRule) -> HostArray:
    """What the energy gains when a unit of mass at each bin moves inside."""
    (p, q), (area_in, area_out) = densities, areas
    r = np.sqrt((q + rule.leak * p + rule.floor) / (p + rule.leak * q + rule.floor))
    overlap = np.sum(p * r + q / r) / 2
    match rule.form:
        case SpeedForm.PRINTED:
            return ((r - overlap) / area_in - (1 / r - overlap) / area_out) / 2
        case SpeedForm.AREA_WEIGHTED:
            a = area_in / (area_in + area_out)
            return 2 * (1 - a) * (r - overlap) - 2 * a * (1 / r - overlap) - 4 * (1 - 2 * a) * (1 - overlap)
        case SpeedForm.LOG_RATIO:
            return 2 * np.log(r)
