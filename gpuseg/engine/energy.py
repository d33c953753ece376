"""What a model hands to the loop: a force, the price of a boundary, and the grids to solve on."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from ..backends.protocol import Array, Force, Lookup
from ..image.pixels import Pixels
from ..models.criteria import Criterion

NOISE_PRICES = {2: (1.5, 1.5, 1.5), 3: (0.35, 0.5, 0.7)}
"""On cells of side 4, 2 and 1: just enough that noise alone cannot pay for a boundary.

In 3D a cell averages more noise away, and a higher price erases faint objects.
"""
SPECK = 0.9
"""The most of its own boundary's price that a lone pixel can pay, so that long tails leave no dust."""
NOISE_FLOOR = 0.2
"""A force's least noise, as a share of the gap between the sides, so that clean images are smoothed."""


class Evidence(NamedTuple):
    """What the image says about each pixel, given the present mask."""

    force: Force
    moments: Array | None = None
    """The force's, if they are known without a look at each pixel."""
    densities: Array | None = None
    ambiguous_region: Array | None = None
    criterion: Callable[[], Criterion] | None = None
    """For a global model, fetches the statistics behind the force."""


@dataclass(frozen=True)
class Stage:
    """Outer iterations on one grid, until the boundary rests."""

    cell: int
    """A cell's side, in pixels of the finest axis."""
    weight: float
    """The price of boundary one pixel across, in the force's unit."""
    rounds: int = 30
    """The most outer iterations."""
    steps: int = 10
    """Solver steps in each of them."""
    tolerance: float = 0.05
    """The boundary rests when no more cells change than this share of its faces."""
    least_noise: float = 0.0
    """If the force's unit is its noise, the least that this is taken to be."""
    refines: bool = False
    """Whether the mask is already about right, so that a solver may keep near its boundary."""

    def relaxed(self, share: float) -> "Stage":
        """At a share of the price, though no less than what keeps dust away."""
        return replace(self, weight=self.weight * share, least_noise=self.least_noise / share)


@dataclass(frozen=True)
class Energy:
    """``sum of (force + prior) over the object + weight * length of its boundary``."""

    evidence: Callable[[Array], Evidence]
    stages: tuple[Stage, ...]
    """Coarse to fine; the last one's cells are pixels."""
    noise_block: int | None = None
    """If given, the force's unit is its own noise, as measured on blocks of this side."""
    prior: Array | None = None
    inertia: float = 0.0
    """A pull toward each pixel's present side, which only a smoothing solver needs."""
    edges: Callable[[Pixels, tuple[int, ...]], Array] | None = None
    """Given a grid of cells and its factors, the share of the price that each face costs."""
    refits: bool = True
    """Whether the force follows from the mask. If not, an empty or full mask is as good as any."""


def written_out(force: Force) -> Array:
    """A force as an array."""
    return force.table[force.bins] if isinstance(force, Lookup) else force


def force_unit(energy: Energy, stage: Stage, pixels: Pixels, evidence: Evidence, mask: Array) -> Array | None:
    """The force's noise, on the backend, if that is its unit."""
    if energy.noise_block is None:
        return None
    backend, block = pixels.backend, pixels.factors(energy.noise_block)
    force, moments = evidence.force, evidence.moments
    if moments is None:
        moments = backend.moments(cast(Array, force)[None], mask, pixels.labels)
    return backend.force_noise(force, mask, pixels.labels, moments, block, NOISE_FLOOR, stage.least_noise)


def coarse_to_fine(coarsest: int, weight: float) -> tuple[Stage, ...]:
    """Stages whose cells halve from `coarsest` down to pixels, each refining the one before."""
    finer = (coarsest >> halvings for halvings in range(1, coarsest.bit_length()))
    # Once the regions are found their statistics barely move, so steps do more good than rounds.
    return Stage(coarsest, weight), *(
        Stage(cell, weight, steps=20, tolerance=0.1, refines=True) for cell in finer
    )


def self_scaling(
    evidence: Callable[[Array], Evidence], dimensions: int, noise_block: int = 4, stray: float = 0.0
) -> Energy:
    """An energy whose boundary is priced by the force's noise, so that the force's scale does not matter.

    `stray` is how hard a pixel in the tail of its own side may pull toward the other, if that is known.
    """
    prices = zip(coarse_to_fine(4, 1.0), NOISE_PRICES[dimensions], strict=True)
    *coarse, finest = (replace(stage, weight=price) for stage, price in prices)
    speck_boundary = dimensions + math.sqrt(dimensions)
    finest = replace(finest, least_noise=stray / (SPECK * speck_boundary * finest.weight))
    return Energy(evidence, (*coarse, finest), noise_block)
