"""What the models that compare whole densities share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..backends.protocol import Array, Lookup, Smoothing, SpeedForm, SpeedRule
from ..checks import check_choice, check_integer, check_number
from ..engine.energy import Energy, Evidence, self_scaling
from ..image.problem import Problem
from ..starts import block_start
from ..statistics.features import feature_stack, fit_quantiser
from .base import Model
from .criteria import TableCriterion

BANDWIDTH_FACTOR = 0.5
"""Of Scott's rule, which is meant for one smooth mode."""
TAIL_WIDTH = 0.15
"""Of the kernel's wide part, as a share of the greatest distance between bins."""
STRAY_PULL = {2: 2.0, 3: 1.6}
"""A stronger force comes only from values that the other side all but lacks, which make no specks."""
NOISE_BLOCK = {"intensity": 4, "texture": 16}
"""Filter responses are correlated over several pixels, so their noise shows only in wider blocks."""


class Recipe(NamedTuple):
    """How a model turns histograms into a force."""

    form: SpeedForm
    tail: float = 0.1
    """The share of a pixel's mass that is spread widely, so that no density vanishes."""
    boundary_weight: float = 0.01
    """Pixels beside the boundary are mixtures, and would shift it by one if they counted in full."""
    leak: float = 0.01
    floor: float = 1e-3
    limit: float = 3.0


@dataclass(frozen=True)
class DensityModel(Model):
    bins: int = 64
    bandwidth: float | None = None
    features: Literal["intensity", "texture"] = "intensity"

    def __post_init__(self) -> None:
        check_integer("bins", self.bins, 2, 256)
        if self.bandwidth is not None:
            check_number("bandwidth", self.bandwidth)
        check_choice("features", self.features, NOISE_BLOCK)

    def find_start(self, problem: Problem) -> Array | None:
        return block_start(problem, self.features)

    def _self_scaling(self, problem: Problem, form: SpeedForm) -> Energy:
        evidence = self._evidence(problem, Recipe(form))
        return self_scaling(
            evidence, problem.dimensions, NOISE_BLOCK[self.features], STRAY_PULL[problem.dimensions]
        )

    def _evidence(self, problem: Problem, recipe: Recipe) -> Callable[[Array], Evidence]:
        backend = problem.backend
        quantiser = fit_quantiser(problem, self.features, self.bins)
        bins = quantiser.apply(backend, feature_stack(problem, self.features))
        host_distances = quantiser.distances
        distances = backend.asarray(host_distances)
        if self.bandwidth is None:
            width, exponent = BANDWIDTH_FACTOR * quantiser.spread, 1 / (4 + quantiser.features)
        else:
            width, exponent = self.bandwidth, 0
        tail_width = TAIL_WIDTH * host_distances.max(axis=(-2, -1))
        smoothing = Smoothing(width, exponent, recipe.tail, tail_width, recipe.boundary_weight)
        rule = SpeedRule(recipe.form, recipe.leak, recipe.floor / quantiser.count, recipe.limit)

        histograms = _RunningHistograms(problem, bins, quantiser.count)

        def evidence(mask: Array) -> Evidence:
            speeds = backend.speeds(histograms.of(mask), distances, smoothing, rule)
            return Evidence(
                Lookup(speeds.table, bins),
                moments=speeds.moments,
                densities=speeds.densities,
                criterion=lambda: TableCriterion(self.features, quantiser, backend.to_host(speeds.table)),
            )

        return evidence


class _RunningHistograms:
    """Counts each side once, and from then on only the pixels that change side."""

    def __init__(self, problem: Problem, bins: Array, count: int) -> None:
        self.backend, self.labels, self.bins, self.count = problem.backend, problem.labels, bins, count
        self.mask = self.histograms = None

    def of(self, mask: Array) -> Array:
        if self.mask is None:
            self.histograms = self.backend.histograms(self.bins, mask, self.labels, self.count)
        else:
            self.backend.update_histograms(self.histograms, self.bins, mask, self.mask, self.labels)
        self.mask = mask
        return self.histograms
