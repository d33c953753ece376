"""Rathi, Michailovich, Malcolm and Tannenbaum: "Seeing the unseen: segmenting with distributions"."""

import math
from dataclasses import dataclass

from ..backends.protocol import Array, SpeedForm
from ..checks import check_choice
from ..image.problem import Problem
from .densities import DensityModel, Recipe
from .energy import Energy, Price, halving

AS_PRINTED = Recipe(SpeedForm.PRINTED, tail=0, boundary_weight=1, leak=0, floor=1e-9, limit=math.inf)
"""The floor only keeps an empty bin's speed finite."""
PRINTED_ALPHA = 1.0
"""The curvature's weight in equation (7), times the image's area."""


@dataclass(frozen=True)
class Bhattacharyya(DensityModel):
    """Separate the regions whose densities overlap least, even if their means and variances agree.

    Parameters
    ----------
    bins : int
        Up to 256: equal bins of a grey image, or words of a codebook for several features.
    bandwidth : float, optional
        The deviation of the Gaussian kernel, in bins, or in deviations of the features for a
        codebook. 0 is the Dirac kernel. By default it shrinks as the smaller region grows.
    features : {"intensity", "detail", "standardised", "texture"}
        ``"detail"`` takes each pixel's local mean off, and with it uneven light. ``"standardised"``
        also divides by the local deviation. ``"texture"`` adds the responses of a filter bank.
    area_weighted : bool
        Weigh the distance between the densities by the regions' areas, which keeps small regions
        alive. False is the paper's equation (5) as printed.
    """

    area_weighted: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("area_weighted", self.area_weighted, (True, False))

    def energy(self, problem: Problem, start: Array) -> Energy:
        if self.area_weighted:
            return self._self_scaling(problem, SpeedForm.AREA_WEIGHTED)
        alpha = PRINTED_ALPHA / math.prod(problem.shape) / (problem.dimensions - 1)
        return Energy(self._statistics(problem, AS_PRINTED), tuple(Price(cell, alpha) for cell in halving(4)))
