"""Gaussians in a sliding window."""

from dataclasses import dataclass

from ..backends.protocol import Array
from ..checks import check_number
from ..image.picture import Picture, mixed
from ..image.pixels import principal_axes
from ..image.problem import Problem
from ..statistics.moments import RIDGE
from ..statistics.windows import BOX_PASSES, SlidingWindow
from .base import Model
from .energy import Energy, Evidence
from .gaussians import LocalCriterion, as_mixtures, shaded_energy
from .local_contrast import contrast_start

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
        return contrast_start(problem)

    def energy(self, problem: Problem, start: Array) -> Energy:
        variances, axes = principal_axes(problem.picture.intensities.covariance)
        radius = self.radius or max(problem.mean_side / RADII_IN_SIDE, 2)
        unfitted = LocalGaussianCriterion(as_mixtures(axes[variances >= LEAST_VARIANCE]), None, radius)
        return shaded_energy(problem, unfitted, INERTIA)


@dataclass(frozen=True, eq=False)
class LocalGaussianCriterion(LocalCriterion):
    radius: float

    @property
    def reach(self) -> float:
        return BOX_PASSES * self.radius

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        backend, image, window = (
            picture.backend,
            mixed(picture, *self.mixtures),
            SlidingWindow(picture, self.radius),
        )
        sums, moments = window.side_sums(image, mask, order=2), backend.asarray(self.moments)
        return Evidence(backend.local_log_ratio(image, sums, moments, window.factors, SHRINKAGE, RIDGE))
