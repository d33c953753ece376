"""What the models that compare whole densities share."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from ..backends.protocol import Array, Backend, Counted, Lookup, Smoothing, SpeedForm, SpeedRule, Speeds
from ..checks import check_choice, check_integer, check_number
from ..image.picture import Picture
from ..image.problem import Problem
from ..statistics.features import FILTER_REACH, fit_quantiser, quantised
from ..statistics.quantisers import Quantiser
from .base import Model
from .energy import Criterion, Energy, Evidence, Statistics, self_scaling
from .starts import block_start

BANDWIDTH_FACTOR = 0.5
"""Of Scott's rule, which is meant for one smooth mode."""
TAIL_WIDTH = 0.15
"""Of the kernel's wide part, as a share of the greatest distance between bins."""
STRAY_PULL = {2: 2.0, 3: 1.6}
"""A stronger force comes only from values that the other side all but lacks, which make no specks."""
NOISE_BLOCK = {"intensity": 4, "detail": 4, "standardised": 4, "texture": 16}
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
    features: Literal["intensity", "detail", "standardised", "texture"] = "intensity"

    def __post_init__(self) -> None:
        check_integer("bins", self.bins, 2, 256)
        if self.bandwidth is not None:
            check_number("bandwidth", self.bandwidth)
        check_choice("features", self.features, NOISE_BLOCK)

    def find_start(self, problem: Problem) -> Array | None:
        return block_start(problem, self.features)

    def _self_scaling(self, problem: Problem, form: SpeedForm) -> Energy:
        statistics, stray = self._statistics(problem, Recipe(form)), STRAY_PULL[problem.dimensions]
        return self_scaling(statistics, problem.picture, NOISE_BLOCK[self.features], stray)

    def _statistics(self, problem: Problem, recipe: Recipe) -> Statistics:
        quantiser = fit_quantiser(problem.picture, self.features, self.bins)
        distances = quantiser.distances
        if self.bandwidth is None:
            width, exponent = BANDWIDTH_FACTOR * quantiser.spread, 1 / (4 + quantiser.features)
        else:
            width, exponent = self.bandwidth, 0
        smoothing = Smoothing(
            width, exponent, recipe.tail, TAIL_WIDTH * distances.max(), recipe.boundary_weight
        )
        rule = SpeedRule(recipe.form, recipe.leak, recipe.floor / quantiser.count, recipe.limit)
        return _Histograms(self.features, quantiser, problem.backend.asarray(distances), smoothing, rule)


@dataclass(frozen=True, eq=False)
class TableCriterion(Criterion):
    features: str
    quantiser: Quantiser
    table: Array
    speeds: Speeds | None = field(default=None, metadata={"stored": False})

    @property
    def reach(self) -> float:
        return 0 if self.features == "intensity" else FILTER_REACH

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        force = Lookup(picture.backend.asarray(self.table), quantised(picture, self.features, self.quantiser))
        if self.speeds is None:
            return Evidence(force)
        return Evidence(force, self.speeds.moments, {"densities": self.speeds.densities})

    def on_host(self, backend: Backend) -> Self:
        return type(self)(self.features, self.quantiser, backend.to_host(self.table))


@dataclass(eq=False)
class _Histograms(Statistics):
    features: str
    quantiser: Quantiser
    distances: Array
    smoothing: Smoothing
    rule: SpeedRule
    _picture: Picture | None = None
    _counted: Counted | None = None

    gives_lookup = True

    def summarise(self, picture: Picture, mask: Array) -> Array:
        """Counts a picture once, and from then on only the pixels that change side, in place."""
        backend, bins = picture.backend, quantised(picture, self.features, self.quantiser)
        earlier = self._counted if self._picture is picture else None
        histograms = backend.histograms(bins, mask, picture.labels, self.quantiser.count, earlier)
        self._picture, self._counted = picture, Counted(mask, histograms)
        return histograms

    def fit(self, backend: Backend, summary: Array) -> Criterion:
        speeds = backend.speeds(summary, self.distances, self.smoothing, self.rule)
        return TableCriterion(self.features, self.quantiser, speeds.table, speeds)
