"""Fitted statistics on the host: all that it takes to give any pixel its force."""

from dataclasses import dataclass
from typing import TypeAlias

from ..backends.protocol import Force, HostArray, Lookup
from ..image.problem import Problem
from ..statistics.features import feature_stack
from ..statistics.quantisers import Quantiser


@dataclass(frozen=True, eq=False)
class TableCriterion:
    features: str
    quantiser: Quantiser
    table: HostArray

    def force(self, problem: Problem) -> Force:
        backend = problem.backend
        bins = self.quantiser.apply(backend, feature_stack(problem, self.features))
        return Lookup(backend.asarray(self.table), bins)


@dataclass(frozen=True, eq=False)
class GaussianCriterion:
    limit: float
    gaussians: HostArray

    def force(self, problem: Problem) -> Force:
        return problem.backend.log_ratio(problem.image, problem.backend.asarray(self.gaussians), self.limit)


Criterion: TypeAlias = TableCriterion | GaussianCriterion
