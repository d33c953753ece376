"""Reducing each pixel to one byte, after which a density is a histogram and a force is a table."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..image.pixels import principal_axes

CLUSTERING_ROUNDS = 5
UNTHREADED_PRODUCTS = 1 << 17
"""For a larger product OpenBLAS may wake its threads, which then spin on the cores that kernels need."""
FAINT_VARIANCE = 0.01
"""Directions that vary less, such as the tint of a grey JPEG, are not magnified in full."""
EDGE_NUDGE = 0.0137
"""Bins are shifted by this share of their width, so that whole grey levels do not fall on their edges."""


def bin_distances(count: int) -> HostArray:
    """Between each two of `count` equal bins, in bins."""
    return np.abs(np.subtract.outer(*[np.arange(count, dtype=float)] * 2))


@dataclass(frozen=True)
class EqualBins:
    """Equal bins of one channel. Distances are in bins."""

    low: float
    high: float
    count: int
    spread: float
    """The deviation of the pixels, in bins."""
    features = 1

    @property
    def distances(self) -> HostArray:
        return bin_distances(self.count)

    def apply(self, backend: Backend, stack: Array) -> Array:
        return backend.quantise(stack[0], self.low, self.high, self.count)


@dataclass(frozen=True, eq=False)
class Codebook:
    """The nearest of a few typical vectors. Unlike a product of marginals, it sees correlation."""

    matrix: HostArray
    """From channels to features of about unit variance, in which distances are measured."""
    words: HostArray
    spread = 1.0

    @property
    def count(self) -> int:
        return len(self.words)

    @property
    def features(self) -> int:
        return self.words.shape[-1]

    @property
    def distances(self) -> HostArray:
        return np.asarray(np.sqrt(sum(np.square(feature[:, None] - feature) for feature in self.words.T)))

    def apply(self, backend: Backend, stack: Array) -> Array:
        return backend.nearest_word(backend.mix(stack, self.matrix, np.zeros(self.features)), self.words)


Quantiser: TypeAlias = EqualBins | Codebook


def quantiser_for(sample: HostArray, count: int) -> Quantiser:
    """Bins for one feature, and a codebook for several, from a ``(features, n)`` sample."""
    return _equal_bins(sample[0], count) if len(sample) == 1 else _codebook(sample, count)


def _equal_bins(sample: HostArray, count: int) -> EqualBins:
    low, high = sample.min(), sample.max()
    high = high if high > low else low + 1
    width = (high - low) / count
    return EqualBins(low - EDGE_NUDGE * width, high - EDGE_NUDGE * width, count, sample.std() / width)


def _whitening(covariance: HostArray) -> HostArray:
    """To uncorrelated features of unit variance. Without it, brightness would drown out hue."""
    standardising = np.diag(1 / np.sqrt(np.maximum(covariance.diagonal(), 1e-30)))
    variances, axes = principal_axes(standardising @ covariance @ standardising)
    return axes / np.sqrt(variances + FAINT_VARIANCE)[:, None] @ standardising


def _codebook(sample: HostArray, count: int) -> Codebook:
    """By k-means."""
    matrix = _whitening(np.cov(sample))
    features = matrix @ sample
    keys = _keys(features)
    # Sorted first, so that the words depend on the values and not on where in the image they lie.
    order = keys.argsort()[np.random.default_rng(0).permutation(len(keys))]
    features, keys = features.take(order, 1), keys[order]
    words = features.T[np.sort(np.unique(keys, return_index=True)[1])[:count]]  # They are all different.
    with_ones = np.ones((len(keys), 1 + len(features)), np.float32)
    with_ones[:, :-1] = features.T
    pieces = np.array_split(with_ones, 1 + with_ones.size * len(words) // UNTHREADED_PRODUCTS)
    for _ in range(CLUSTERING_ROUNDS):
        scoring = np.vstack([-2 * words.T, np.square(words).sum(1)]).astype(np.float32)
        nearest = np.concatenate([(piece @ scoring).argmin(1) for piece in pieces])
        sizes, *sums = (np.bincount(nearest, feature, len(words)) for feature in (None, *features))
        words = np.where(sizes > 0, sums / np.maximum(sizes, 1), words.T).T
    return Codebook(matrix, np.ascontiguousarray(words))


def _keys(features: HostArray) -> HostArray:
    """A number for each point that tells it from others, and is not swayed by rounding errors."""
    return (features.round(4) * np.sqrt(np.arange(2, 2 + len(features)) + np.pi)[:, None]).sum(0)
