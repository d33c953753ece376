"""Zhu and Yuille's region competition: equation (2.1) of Park, Lee and Hahn."""

from dataclasses import dataclass

from ..backends.protocol import Array
from ..engine.energy import Energy, self_scaling
from ..image.problem import Problem
from .base import Model
from .gaussians import global_evidence

LIMIT = 3.0
"""In nats. Beyond it a narrow Gaussian's tail would let single pixels outvote their neighbourhood."""


@dataclass(frozen=True)
class RegionCompetition(Model):
    """One Gaussian, with a full covariance, for each region."""

    @property
    def is_global(self) -> bool:
        return True

    def energy(self, problem: Problem, start: Array) -> Energy:
        evidence = global_evidence(problem, means_only=False, limit=LIMIT)
        return self_scaling(evidence, problem.dimensions, stray=LIMIT)
