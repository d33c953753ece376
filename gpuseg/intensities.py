"""Bringing any image to one scale, so that dtype, gain, offset and hot pixels do not matter."""

from dataclasses import dataclass

import numpy as np

from .backends.protocol import Array, Backend, HostArray
from .pixels import Pixels, principal_axes

TAIL_PERCENT = 0.1
MOST_CHANNELS = 8
DUPLICATE_CORRELATION = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class Intensities:
    """A map from an image's own values to centred channels whose variances sum to one."""

    low: HostArray
    high: HostArray
    matrix: HostArray
    """From each channel's share of ``low..high`` to the channels that are kept."""
    offset: HostArray
    covariance: HostArray
    """Of the channels that are kept. Empty for a constant image."""

    def apply(self, backend: Backend, raw: Array, labels: Array) -> Array:
        shares = backend.rescale(raw, labels, self.low.tolist(), self.high.tolist())
        return backend.mix(shares, self.matrix, self.offset)


def standardise(pixels: Pixels, raw: Array) -> tuple[Intensities, Array | None]:
    """Fit `Intensities` to a stack, and apply them. A constant image gives None."""
    backend = pixels.backend
    low, high = _ranges(pixels, raw)
    shares = backend.rescale(raw, pixels.labels, low.tolist(), high.tolist())
    mean, covariance = pixels.mean_and_covariance(shares)

    spans = (high - low) / max((high - low).max(), np.finfo(float).tiny)
    matrix = np.diag(spans)[_distinct_channels(covariance)]
    if len(matrix) > MOST_CHANNELS:
        matrix = principal_axes(matrix @ covariance @ matrix.T)[1][:MOST_CHANNELS] @ matrix
    matrix /= np.sqrt(np.trace(matrix @ covariance @ matrix.T))
    intensities = Intensities(low, high, matrix, -matrix @ mean, matrix @ covariance @ matrix.T)
    return intensities, backend.mix(shares, matrix, intensities.offset) if len(matrix) else None


def _ranges(pixels: Pixels, raw: Array) -> tuple[HostArray, HostArray]:
    """Percentiles, widened to take in a rare object and narrowed to leave out lone hot pixels."""
    percentiles = np.percentile(pixels.sample(raw), [TAIL_PERCENT, 100 - TAIL_PERCENT], axis=1).T
    supported = pixels.backend.to_host(pixels.backend.supported_extremes(raw, pixels.labels))
    low, high = np.transpose([_reconcile(*pair) for pair in zip(percentiles, supported, strict=True)])
    return low, high


def _reconcile(percentiles: HostArray, supported: HostArray) -> HostArray:
    """The wider of two ranges at each end, unless that would squeeze the other into under a third."""
    ranges = [span for span in (percentiles, supported) if span[1] > span[0]]
    if not ranges:
        return percentiles
    low = max(min(start for start, _ in ranges), *(start - (stop - start) for start, stop in ranges))
    high = min(max(stop for _, stop in ranges), *(stop + (stop - start) for start, stop in ranges))
    return np.array([low, high])


def _distinct_channels(covariance: HostArray) -> list[int]:
    """Leave out constant channels and copies, such as those of grey saved as RGBA."""
    deviations = np.sqrt(np.maximum(covariance.diagonal(), 0))
    kept: list[int] = []
    for channel in np.flatnonzero(deviations > 0):
        correlations = covariance[channel, kept] / (deviations[channel] * deviations[kept])
        if not (correlations > DUPLICATE_CORRELATION).any():
            kept.append(int(channel))
    return kept
