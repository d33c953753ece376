"""From pixels to bins, from bins to densities, and from densities to a force."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Densities, HostArray, Label, Smoothing, SpeedForm, SpeedRule
from .neighbours import face_pairs

PIXELS_IN_CACHE = 1 << 15


def quantise(values: HostArray, low: float, high: float, count: int) -> HostArray:
    position = values - np.float32(low)
    position *= np.float32(count / (high - low))
    return np.clip(position, 0, count - 1, out=position).astype(np.uint8)


def nearest_word(stack: HostArray, codebook: HostArray) -> HostArray:
    words = codebook.astype(np.float32)
    half_norms = np.square(words).sum(1) / 2
    pixels = stack.reshape(len(stack), -1).T
    nearest = np.empty(len(pixels), np.uint8)
    for start in range(0, len(pixels), PIXELS_IN_CACHE // 8):
        part = slice(start, start + PIXELS_IN_CACHE // 8)
        nearest[part] = (half_norms - pixels[part] @ words.T).argmin(1)
    return nearest.reshape(stack.shape[1:])


def histograms(bins: HostArray, mask: HostArray, labels: HostArray, count: int) -> HostArray:
    counted = labels != Label.IGNORED
    touches = np.zeros_like(mask)
    for _, before, after in face_pairs(mask.ndim):
        crossed = (mask[before] != mask[after]) & counted[before] & counted[after]
        touches[before] |= crossed
        touches[after] |= crossed
    group = np.uint8(4) * ~counted + np.uint8(2) * ~mask + touches
    keys = (group * np.uint16(count) + bins).ravel()
    totals = np.zeros(8 * count, np.int64)
    for start in range(0, len(keys), PIXELS_IN_CACHE):
        totals += np.bincount(keys[start : start + PIXELS_IN_CACHE], minlength=len(totals))
    return totals[: 4 * count].reshape(2, 2, count)


def block_histograms(bins: HostArray, labels: HostArray, factors: Sequence[int], count: int) -> HostArray:
    cell_of = [np.arange(size) // factor for size, factor in zip(bins.shape, factors, strict=True)]
    shape = tuple(int(cells[-1]) + 1 for cells in cell_of)
    # Ignored pixels go to one more bin, which is dropped.
    keys = np.where(labels == Label.IGNORED, np.int64(count), bins)
    for size, cells in zip(shape, np.ix_(*cell_of), strict=True):
        keys *= size
        keys += cells
    totals = np.bincount(keys.ravel(), minlength=(count + 1) * math.prod(shape))
    return totals.reshape(count + 1, *shape)[:count].astype(np.float32)


def densities(histograms: HostArray, distances: HostArray, smoothing: Smoothing) -> Densities:
    areas = histograms.sum((1, 2)).astype(np.float64)
    width = smoothing.width * max(areas.min(), 1.0) ** -smoothing.exponent
    kernel = (1 - smoothing.tail) * _gaussian_kernel(distances, width)
    kernel += smoothing.tail * _gaussian_kernel(distances, smoothing.tail_width)
    weights = histograms[:, 0] + smoothing.boundary_weight * histograms[:, 1]
    shares = weights / np.maximum(weights.sum(1, keepdims=True), 1e-30)
    return Densities(shares @ kernel.T, kernel, areas)


def _gaussian_kernel(distances: HostArray, width: float) -> HostArray:
    """Columns sum to one, so that no mass leaves at the ends of the range."""
    kernel = np.exp(-0.5 * np.square(distances / max(width, 1e-30)))
    return np.divide(kernel, kernel.sum(0), out=kernel)


def speed_table(densities: Densities, rule: SpeedRule) -> HostArray:
    p, q = densities.values
    area_in, area_out = np.maximum(densities.areas, 1.0)
    r = np.sqrt((q + rule.leak * p + rule.floor) / (p + rule.leak * q + rule.floor))
    overlap = np.sum(p * r + q / r) / 2
    match rule.form:
        case SpeedForm.PRINTED:
            speed = ((r - overlap) / area_in - (1 / r - overlap) / area_out) / 2
        case SpeedForm.AREA_WEIGHTED:
            a = area_in / (area_in + area_out)
            speed = 2 * (1 - a) * (r - overlap) - 2 * a * (1 / r - overlap) - 4 * (1 - 2 * a) * (1 - overlap)
        case SpeedForm.LOG_RATIO:
            speed = 2 * np.log(r)
    return np.asarray(np.clip(speed @ densities.kernel, -rule.limit, rule.limit), np.float32)


def look_up(table: HostArray, bins: HostArray) -> HostArray:
    force = np.empty(bins.size, np.float32)
    for start in range(0, bins.size, PIXELS_IN_CACHE):
        part = slice(start, start + PIXELS_IN_CACHE)
        table.take(bins.ravel()[part], out=force[part], mode="clip")
    return force.reshape(bins.shape)
