"""Chan and Vese's active contours without edges, with global or local means."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array
from ..checks import check_number
from ..image.picture import Picture
from ..image.problem import Problem
from ..statistics.measures import Figure, measure_figure, noise
from ..statistics.windows import BOX_PASSES, SlidingWindow
from .base import Model
from .energy import Energy, Evidence, Price, self_scaling
from .gaussians import GlobalGaussians, LocalCriterion, LocalMoments, as_mixtures
from .local_contrast import contrast_start
from .priors import hint_prior
from .starts import block_start

SHRINKAGE = 0.05
THRESHOLD = 0.45
"""Of the way from the background's mean to the object's. Blur dims thin objects, hence not a half."""
NOISE_PRICE, THICKNESS_PRICE, LEAST_PRICE = 1.5, 0.015, 0.05
OUTLINE_TRUST = 0.2
"""Contrasts for each nat of an `init`'s prior. It holds patches whose edge the light has washed out."""
CELLS_IN_THICKNESS = 2
"""An object that is at least this thick on a coarser grid is solved there first."""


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

    def find_start(self, problem: Problem) -> Array | None:
        return block_start(problem) if self.radius is None else contrast_start(problem)

    def energy(self, problem: Problem, start: Array) -> Energy:
        if self.radius is None:
            return self_scaling(GlobalGaussians(means_only=True), problem.picture)
        picture = problem.picture
        means = LocalMoments(LocalMeanCriterion(as_mixtures(np.eye(len(picture.image))), None, self.radius))
        prior = None if problem.hints.init is None else OUTLINE_TRUST * hint_prior(problem).force
        return Energy(means, _prices(picture, measure_figure(picture, start)), prior=prior)


@dataclass(frozen=True, eq=False)
class LocalMeanCriterion(LocalCriterion):
    radius: float

    @property
    def reach(self) -> float:
        return BOX_PASSES * self.radius

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        backend, image, window = picture.backend, picture.image, SlidingWindow(picture, self.radius)
        sums, moments = window.side_sums(image, mask, order=1), backend.asarray(self.moments)
        return Evidence(backend.local_mean_force(image, sums, moments, window.factors, SHRINKAGE, THRESHOLD))


def _prices(picture: Picture, figure: Figure) -> tuple[Price, ...]:
    # The force's unit is the contrast. The price outweighs the noise, and grows with the object.
    against_noise = NOISE_PRICE * noise(picture) / max(figure.contrast, 1e-6) / (picture.dimensions - 1)
    price = float(max(against_noise, THICKNESS_PRICE * figure.thickness, LEAST_PRICE))
    # The start is already near the edges. A coarse grid only has to clear what the light misled.
    coarse = [cell for cell in (4, 2) if figure.thickness > CELLS_IN_THICKNESS * cell][:1]
    return tuple(Price(cell, price) for cell in (*coarse, 1))
