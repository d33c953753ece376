"""Kim, Fisher, Cetin, Yezzi and Willsky's nonparametric model."""

from dataclasses import dataclass

from ..backends.protocol import Array, SpeedForm
from ..engine.energy import Energy
from ..image.problem import Problem
from .densities import DensityModel


@dataclass(frozen=True)
class LogLikelihood(DensityModel):
    """Give each pixel to the region under whose density it is likelier.

    Parameters
    ----------
    bins, bandwidth, features
        As for `Bhattacharyya`.
    """

    @property
    def is_global(self) -> bool:
        return True

    def energy(self, problem: Problem, start: Array) -> Energy:
        return self._self_scaling(problem, SpeedForm.LOG_RATIO)
