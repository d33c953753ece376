"""Chan and Vese's active contours without edges, with global or local means."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array
from ..checks import check_number
from ..engine.energy import Energy, Evidence, Stage, self_scaling
from ..image.problem import Problem
from ..starts import block_start, threshold_start
from ..statistics.measures import Figure, measure_figure, noise
from ..statistics.windows import SlidingWindow
from .base import Model
from .gaussians import global_evidence
from .priors import hint_prior

SHRINKAGE = 0.05
THRESHOLD = 0.45
"""Of the way from the background's mean to the object's. Blur dims thin objects, hence not a half."""
NOISE_PRICE, THICKNESS_PRICE, LEAST_PRICE = 1.5, 0.015, 0.05
OUTLINE_TRUST = 0.2
"""Contrasts for each nat of an `init`'s prior. It holds patches whose edge the light has washed out."""
CELLS_IN_THICKNESS = 2
"""An object that is at least this thick on a coarser grid is solved there first."""
THICK_TOLERANCE = 0.5
"""In coarse cells. A thick object's means hardly notice a boundary that moves by less."""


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

        prior = None if problem.hints.init is None else OUTLINE_TRUST * hint_prior(problem).force
        return Energy(evidence, _stages(problem, measure_figure(problem, start)), prior=prior)


def _stages(problem: Problem, figure: Figure) -> tuple[Stage, ...]:
    # The force's unit is the contrast. The price outweighs the noise, and grows with the object.
    against_noise = (
        NOISE_PRICE * noise(problem) / np.maximum(figure.contrast, 1e-6) / (problem.dimensions - 1)
    )
    price = np.maximum(np.maximum(against_noise, THICKNESS_PRICE * figure.thickness), LEAST_PRICE)
    for cell in 4, 2:
        if figure.thickness > CELLS_IN_THICKNESS * cell:
            # The start is already near the edges. The coarse grid only has to clear what the light misled.
            return Stage(cell, price), Stage(
                1, price, steps=20, tolerance=cell * THICK_TOLERANCE, refines=True
            )
    return (Stage(1, price),)
