"""Kim, Fisher, Cetin, Yezzi and Willsky's nonparametric model."""

from dataclasses import dataclass

from ..backends.protocol import Array, SpeedForm
from ..image.problem import Problem
from .densities import DensityModel
from .energy import Energy


@dataclass(frozen=True)
class LogLikelihood(DensityModel):
    """Give each pixel to the region under whose density it is likelier.

    Parameters
    ----------
    bins, bandwidth, features
        As for `Bhattacharyya`.
    """

    def energy(self, problem: Problem, start: Array) -> Energy:
        return self._self_scaling(problem, SpeedForm.LOG_RATIO)
