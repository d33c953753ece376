"""Chan and Vese's active contours without edges, with global or local means."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array
from ..checks import check_number
from ..energy import Energy, Evidence, Stage, self_scaling
from ..measures import noise, thickness
from ..problem import Problem
from ..starts import block_start, threshold_start
from ..windows import SlidingWindow
from .base import Model
from .gaussians import global_evidence

SHRINKAGE = 0.05
THRESHOLD = 0.45
"""Of the way from the background's mean to the object's. Blur dims thin objects, hence not a half."""
NOISE_PRICE, THICKNESS_PRICE, LEAST_PRICE = 1.5, 0.015, 0.05


@dataclass(frozen=True)
class ChanVese(Model):
    """One mean for each region.

    Parameters
    ----------
    radius : float, optional
        If given, the means are local, in a window of about this radius in pixels, and follow uneven light.
    """

    radius: float | None = None

    def __post_init__(self) -> None:
        if self.radius is not None:
            check_number("radius", self.radius, 1)

    @property
    def is_global(self) -> bool:
        return self.radius is None

    def find_start(self, problem: Problem) -> Array | None:
        return block_start(problem) if self.radius is None else threshold_start(problem)

    def energy(self, problem: Problem, start: Array) -> Energy:
        if self.radius is None:
            return self_scaling(global_evidence(problem, means_only=True), problem.dimensions)
        backend, image, window = problem.backend, problem.image, SlidingWindow(problem, self.radius)

        def evidence(mask: Array) -> Evidence:
            moments, sums = (
                backend.moments(image, mask, problem.labels),
                window.side_sums(image, mask, order=1),
            )
            return Evidence(
                backend.local_mean_force(image, sums, moments, window.factors, SHRINKAGE, THRESHOLD)
            )

        return Energy(evidence, (Stage(1, _price(problem, start), rounds=8, steps=15),))


def _price(problem: Problem, start: Array) -> float:
    """Enough to outweigh the noise, and in proportion to the object's thickness. The unit is the contrast."""
    moments = problem.side_moments(problem.image, start)
    inside, outside = moments[:, 0, 1:] / np.maximum(moments[:, 0, :1], 1)
    contrast = max(float(np.linalg.norm(inside - outside)), 1e-6)
    against_noise = NOISE_PRICE * noise(problem) / contrast / (problem.dimensions - 1)
    return max(against_noise, THICKNESS_PRICE * thickness(problem, start), LEAST_PRICE)
