"""Intensity ranges and linear filters."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..protocol import HostArray, Label, Ranges
from .blocks import runs
from .neighbours import neighbour, neighbours


def ignore_non_finite(raw: HostArray, labels: HostArray) -> HostArray:
    for channel in raw:
        if not (finite := np.isfinite(channel)).all():
            labels[~finite] = Label.IGNORED
    return np.array([np.count_nonzero(labels != Label.IGNORED)], np.float64)


def gather(raw: HostArray, labels: HostArray, positions: HostArray) -> HostArray:
    around = np.stack([positions, *(neighbour(positions, labels, axis) for axis in range(labels.ndim))])
    exists = around != positions
    exists[0] = labels.take(positions) != Label.IGNORED
    values = raw.reshape(len(raw), -1)[:, around].astype(np.float64)
    return np.where(exists, values, np.nan).transpose(1, 0, 2).copy()


def supported_extremes(raw: HostArray, labels: HostArray) -> HostArray:
    return np.array(
        [[sign * _supported_maximum(channel.ravel(), labels, sign) for sign in (-1, 1)] for channel in raw]
    )


def _supported_maximum(values: HostArray, labels: HostArray, sign: int) -> float:
    """Of ``sign * values``. Only pixels that could beat the best so far have their neighbours looked at."""
    best = -np.inf
    # A short first piece sets a bar, and the most promising pieces then raise it soonest.
    promising = sorted(runs(len(values)), key=lambda part: -np.fmax.reduce(sign * values[part][::61]))
    for part in slice(promising[0].start, promising[0].start + 1024), *promising:
        here = part.start + np.flatnonzero(values[part] > best if sign > 0 else values[part] < -best)
        here = here[labels.take(here) != Label.IGNORED]
        if len(here):
            around = np.stack(neighbours(here, labels), axis=1)
            second = np.sort(np.where(around == here[:, None], -np.inf, sign * values[around]))[:, -2]
            best = max(best, np.minimum(sign * values[here], second).max())
    return float(best)


def _rescaled(raw: HostArray, low: HostArray, high: HostArray, labels: HostArray) -> HostArray:
    scaled = np.zeros((len(raw), labels.size), np.float32)
    for channel, out, start, stop in zip(raw.reshape(scaled.shape), scaled, low, high, strict=True):
        for part in runs(labels.size if stop > start else 0):
            # In float64, so that a large offset costs no precision.
            values = np.clip(channel[part], start, stop, dtype=np.float64)
            values -= start
            np.multiply(values, 1 / (stop - start), out=out[part])
            out[part][labels.ravel()[part] == Label.IGNORED] = 0
    return scaled.reshape(raw.shape)


def mix(stack: HostArray, matrix: HostArray, offset: HostArray, ranges: Ranges | None = None) -> HostArray:
    pixels = (stack if ranges is None else _rescaled(stack, *ranges)).reshape(len(stack), -1)
    mixed = np.empty((len(matrix), pixels.shape[1]), np.float32)
    for part in runs(pixels.shape[1]):
        np.einsum("ij,jn->in", matrix.astype(np.float32), pixels[:, part], out=mixed[:, part])
        mixed[:, part] += offset.astype(np.float32)[:, None]
    return mixed.reshape(len(matrix), *stack.shape[1:])


def correlate(stack: HostArray, taps: HostArray, axis: int) -> HostArray:
    return np.asarray(ndimage.correlate1d(stack, taps, axis=1 + axis, mode="reflect"))


def box_filter(stack: HostArray, radii: Sequence[int], passes: int) -> HostArray:
    for axis, radius in enumerate(radii):
        for _ in range(passes):
            stack = ndimage.uniform_filter1d(stack, 2 * radius + 1, axis=1 + axis, mode="constant")
    return stack
