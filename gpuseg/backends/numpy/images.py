"""Intensity ranges and linear filters."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..protocol import HostArray, Label
from .neighbours import face_pairs


def supported_extremes(raw: HostArray, labels: HostArray) -> HostArray:
    ignored = labels == Label.IGNORED
    return np.array(
        [(-_supported_maximum(-channel, ignored), _supported_maximum(channel, ignored)) for channel in raw]
    )


def _supported_maximum(channel: HostArray, ignored: HostArray) -> float:
    values = np.where(ignored, -np.inf, channel)
    greatest, second = np.full_like(values, -np.inf), np.full_like(values, -np.inf)
    for _, before, after in face_pairs(values.ndim):
        for here, there in (before, after), (after, before):
            np.maximum(second[here], np.minimum(greatest[here], values[there]), out=second[here])
            np.maximum(greatest[here], values[there], out=greatest[here])
    return float(np.minimum(values, second, out=second).max())


def rescale(raw: HostArray, labels: HostArray, low: Sequence[float], high: Sequence[float]) -> HostArray:
    scaled = np.zeros(raw.shape, np.float32)
    counted = labels != Label.IGNORED
    for channel, out, start, stop in zip(raw, scaled, low, high, strict=True):
        if stop > start:
            # In float64, so that a large offset costs no precision.
            values = np.clip(channel, start, stop, dtype=np.float64)
            values -= start
            np.divide(values, stop - start, out=out, where=counted)
    return scaled


def mix(stack: HostArray, matrix: HostArray, offset: HostArray) -> HostArray:
    mixed = np.einsum("ij,jn->in", matrix.astype(np.float32), stack.reshape(len(stack), -1))
    mixed += offset.astype(np.float32)[:, None]
    return np.reshape(mixed, (len(matrix), *stack.shape[1:]))


def correlate(stack: HostArray, taps: HostArray, axis: int) -> HostArray:
    return np.asarray(ndimage.correlate1d(stack, taps, axis=1 + axis, mode="reflect"))


def box_filter(stack: HostArray, radii: Sequence[int], passes: int) -> HostArray:
    for axis, radius in enumerate(radii):
        for _ in range(passes):
            stack = ndimage.uniform_filter1d(stack, 2 * radius + 1, axis=1 + axis, mode="constant")
    return stack
