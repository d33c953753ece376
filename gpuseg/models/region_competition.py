"""Zhu and Yuille's region competition: equation (2.1) of Park, Lee and Hahn."""

from dataclasses import dataclass

from ..backends.protocol import Array
from ..image.problem import Problem
from .base import Model
from .energy import Energy, self_scaling
from .gaussians import GlobalGaussians

LIMIT = 3.0
"""In nats. Beyond it a narrow Gaussian's tail would let single pixels outvote their neighbourhood."""


@dataclass(frozen=True)
class RegionCompetition(Model):
    """One Gaussian, with a full covariance, for each region."""

    def energy(self, problem: Problem, start: Array) -> Energy:
        return self_scaling(GlobalGaussians(means_only=False, limit=LIMIT), problem.picture, stray=LIMIT)
