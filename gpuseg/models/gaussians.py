"""What the Gaussian models share: each side's moments, and the log ratio of one Gaussian for each."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ..backends.protocol import Array, Backend, HostArray
from ..image.picture import Picture, mixed
from ..image.problem import Problem
from ..statistics.moments import RIDGE
from ..statistics.weights import GradientWeights
from .energy import Criterion, Energy, Evidence, Price, Statistics

SHADED_PRICE = 4.0
"""Of boundary away from edges, in nats."""


@dataclass(frozen=True, eq=False)
class GaussianCriterion(Criterion):
    limit: float
    gaussians: Array

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        backend = picture.backend
        return Evidence(backend.log_ratio(picture.image, backend.asarray(self.gaussians), self.limit))

    def on_host(self, backend: Backend) -> Self:
        return replace(self, gaussians=backend.to_host(self.gaussians))


@dataclass(frozen=True)
class GlobalGaussians(Statistics):
    means_only: bool
    limit: float = math.inf

    def summarise(self, picture: Picture, mask: Array) -> Array:
        return picture.backend.moments(picture.image, mask, picture.labels)

    def fit(self, backend: Backend, summary: Array) -> Criterion:
        return GaussianCriterion(self.limit, backend.fit_gaussians(summary, RIDGE, self.means_only))


@dataclass(frozen=True, eq=False)
class LocalCriterion(Criterion):
    """A force that refits the whole image's `moments` near each pixel, by the present mask."""

    mixtures: tuple[tuple[float, ...], ...]
    """The channels that it works on."""
    moments: Array | None

    follows_mask = True

    def on_host(self, backend: Backend) -> Self:
        return replace(self, moments=backend.to_host(self.moments))


@dataclass(frozen=True)
class LocalMoments(Statistics):
    unfitted: LocalCriterion

    def summarise(self, picture: Picture, mask: Array) -> Array:
        return picture.backend.moments(mixed(picture, *self.unfitted.mixtures), mask, picture.labels)

    def fit(self, backend: Backend, summary: Array) -> Criterion:
        return replace(self.unfitted, moments=summary)


def as_mixtures(matrix: HostArray) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, matrix.tolist()))


def shaded_energy(problem: Problem, unfitted: LocalCriterion, inertia: float) -> Energy:
    """For local log ratios, which are in nats and are only meaningful at full resolution."""
    price = Price(1, SHADED_PRICE / (problem.dimensions - 1))
    return Energy(
        LocalMoments(unfitted), (price,), inertia=inertia, edges=GradientWeights.of(problem.picture)
    )
