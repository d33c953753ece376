"""Bringing any image to one scale, so that dtype, gain, offset and hot pixels do not matter."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, Backend, HostArray, Ranges
from ..caching import lazy
from .pixels import principal_axes
from .summaries import Sample

MOST_CHANNELS = 8
LEAST_NOISE = 0.01
"""Of a channel's variance, so that a smooth tint does not count as infinitely clear."""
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
        return backend.mix(raw, self.matrix, self.offset, Ranges(self.low, self.high, labels))

    @property
    def ends(self) -> HostArray:
        """``(channels, 2)``: what `low` and `high` map to."""
        return np.column_stack([self.offset, self.offset + self.matrix.sum(1)])

    @lazy
    def brightness(self) -> tuple[float, ...]:
        """The first principal axis of the channels that are kept."""
        return tuple(principal_axes(self.covariance)[1][0].tolist())

    def apply_to_sample(self, sample: Sample) -> Sample:
        return Sample(
            self.matrix @ _shares(sample.neighbourhoods, self.low, self.high) + self.offset[:, None]
        )


def fit_intensities(sample: Sample, supported: HostArray) -> Intensities:
    """From a sample of an image, and its `Backend.supported_extremes`."""
    ranges = zip(sample.percentiles, supported, strict=True)
    low, high = np.transpose([_reconcile(*pair) for pair in ranges])
    # The ranges' ends join the sample, which may have missed a rare object altogether.
    shares = _shares(np.column_stack([sample.pixels, low, high]), low, high)
    mean, covariance = shares.mean(1), np.atleast_2d(np.cov(shares, bias=True))

    spans = (high - low) / max((high - low).max(), np.finfo(float).tiny)
    matrix = np.diag(spans)[_distinct_channels(covariance)]
    if len(matrix) > MOST_CHANNELS:
        kept = matrix @ covariance @ matrix.T
        variances, axes = principal_axes(kept)
        loudest = axes[variances > 1e-9 * variances[0]][: MOST_CHANNELS - 1]
        # A quiet channel may be the one that shows the object.
        clearest = clearest_mixture(Sample(matrix @ _shares(sample.neighbourhoods, low, high)), kept)
        matrix = np.vstack([loudest, clearest / np.linalg.norm(clearest)]) @ matrix
    matrix /= np.sqrt(np.trace(matrix @ covariance @ matrix.T))
    return Intensities(low, high, matrix, -matrix @ mean, matrix @ covariance @ matrix.T)


def noise_whitening(noise: HostArray, covariance: HostArray) -> HostArray:
    """To channels whose noise is alike and uncorrelated, given the noise's covariance and the image's."""
    return np.linalg.inv(np.linalg.cholesky(noise + LEAST_NOISE * np.diag(covariance.diagonal())))


def clearest_mixture(sample: Sample, covariance: HostArray) -> HostArray:
    """The mixture of channels, of unit variance, that differs least between neighbours."""
    steps = np.hstack(list(sample.neighbourhoods[1:] - sample.neighbourhoods[0]))
    steps = steps[:, ~np.isnan(steps[0])]
    noise = np.einsum("in,jn->ij", steps, steps) / max(2 * steps.shape[1], 1)
    whitening = noise_whitening(noise, covariance)
    return of_unit_variance(
        principal_axes(whitening @ covariance @ whitening.T)[1][0] @ whitening, covariance
    )


def of_unit_variance(mixture: HostArray, covariance: HostArray) -> HostArray:
    """And higher for brighter pixels."""
    return mixture / np.copysign(np.sqrt(mixture @ covariance @ mixture) + 1e-12, mixture @ covariance.sum(1))


def _shares(values: HostArray, low: HostArray, high: HostArray) -> HostArray:
    low, high = low[:, None], high[:, None]
    return (values.clip(low, high) - low) / np.where(high > low, high - low, 1)


def _reconcile(percentiles: HostArray, supported: HostArray) -> tuple[float, float]:
    """The wider of two ranges at each end, unless that would squeeze the other into under a third.

    Percentiles alone would clip a rare object, and in a small image let hot pixels in.
    """
    ranges = [span for span in (percentiles, supported) if span[1] > span[0]] or [percentiles]
    low = max(min(start for start, _ in ranges), *(start - (stop - start) for start, stop in ranges))
    high = min(max(stop for _, stop in ranges), *(stop + (stop - start) for start, stop in ranges))
    return low, high


def _distinct_channels(covariance: HostArray) -> list[int]:
    """Leave out constant channels and copies, such as those of grey saved as RGBA."""
    deviations = np.sqrt(covariance.diagonal())
    kept: list[int] = []
    for channel in np.flatnonzero(deviations > 0):
        correlations = covariance[channel, kept] / (deviations[channel] * deviations[kept])
        if not (correlations > DUPLICATE_CORRELATION).any():
            kept.append(int(channel))
    return kept
