"""Gaussians in a sliding window."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, HostArray
from ..checks import check_number
from ..engine.energy import Energy, Evidence
from ..image.pixels import principal_axes
from ..image.problem import Problem
from ..ops.gaussians import RIDGE
from ..starts import edged_start
from ..statistics.windows import SlidingWindow
from .base import Model
from .gaussians import shaded_energy

RADII_IN_SIDE = 16
INERTIA = 0.2
SHRINKAGE = 1e-3
"""The share of its global moments that each side gets in every window, so that neither is ever absent."""
LEAST_VARIANCE = 0.01
"""Principal channels that hold less of the image's variance are dropped."""


@dataclass(frozen=True)
class LocalGaussian(Model):
    """A Gaussian for each region in a window around each pixel. It follows smooth ramps of light.

    Parameters
    ----------
    radius : float, optional
        Of the window, in pixels. By default a sixteenth of the image's side.
    """

    radius: float | None = None

    def __post_init__(self) -> None:
        if self.radius is not None:
            check_number("radius", self.radius, 1)

    def find_start(self, problem: Problem) -> Array | None:
        return edged_start(problem)

    def energy(self, problem: Problem, start: Array) -> Energy:
        backend = problem.backend
        axes = _main_axes(problem.intensities.covariance)
        image = backend.mix(problem.image, axes, np.zeros(axes.shape[-2]))
        window = SlidingWindow(problem, self.radius or max(problem.mean_side / RADII_IN_SIDE, 2))

        def evidence(mask: Array) -> Evidence:
            moments, sums = (
                backend.moments(image, mask, problem.labels),
                window.side_sums(image, mask, order=2),
            )
            return Evidence(backend.local_log_ratio(image, sums, moments, window.factors, SHRINKAGE, RIDGE))

        return shaded_energy(problem, evidence, INERTIA)


def _main_axes(covariance: HostArray) -> HostArray:
    variances, axes = principal_axes(covariance)
    return axes[variances >= LEAST_VARIANCE]
