"""What a model hands to the descent: statistics to fit, and the price of a boundary on each grid."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self, cast

from ..backends.protocol import Array, Backend, Force, Lookup
from ..image.picture import Picture
from ..image.pixels import Pixels
from ..statistics.mottle import measure_mottle

NOISE_PRICES = {2: (1.5, 1.5, 1.5), 3: (0.7, 0.5, 0.35)}
"""On cells of side 1, 2 and 4: just enough that noise alone cannot pay for a boundary.

In 3D a cell averages more noise away, and a higher price erases faint objects.
"""
SPECK = 0.9
"""The most of its own boundary's price that a lone pixel can pay, so that long tails leave no dust."""
NOISE_FLOOR = 0.2
"""A force's least noise, as a share of the gap between the sides, so that clean images are smoothed."""


class Evidence(NamedTuple):
    """What the image says about each pixel."""

    force: Force
    moments: Array | None = None
    """The force's, if they are known without a look at each pixel."""
    details: Mapping[str, Array] = {}
    """What a callback may like to see, by the names of `State`."""


class Criterion(ABC):
    """Fitted statistics: all that it takes to give any block of pixels its force. It holds no image."""

    follows_mask: ClassVar[bool] = False

    @property
    def reach(self) -> float:
        """How far from a pixel its force looks, in pixels of the finest axis."""
        return 0

    @abstractmethod
    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        """The present `mask` is looked at only if `follows_mask`."""

    def on_host(self, backend: Backend) -> Self:
        """Fit to be stored."""
        return self

    def start(self, picture: Picture, cell: int) -> Array:
        """The pixels whose cells the force takes for object."""
        backend, factors = picture.backend, picture.factors(cell)
        force = backend.pool(self.evidence(picture, None).force, picture.labels, factors)
        cells = backend.sign_step(force, None, picture.pooled(factors).labels)
        return backend.expand(cells, picture.labels, factors)


class Statistics(ABC):
    """The way from a mask to a criterion."""

    gives_lookup: ClassVar[bool] = False
    """Whether that criterion's force is a `Lookup`."""

    @abstractmethod
    def summarise(self, picture: Picture, mask: Array) -> Array:
        """A small array. Those of several blocks or frames add up to that of them all."""

    @abstractmethod
    def fit(self, backend: Backend, summary: Array) -> Criterion: ...


@dataclass(frozen=True)
class Price:
    """Of boundary one pixel across, on one grid."""

    cell: int
    """A cell's side, in pixels of the finest axis."""
    weight: float
    """In the force's unit."""
    least_noise: float = 0.0
    """If the force's unit is its noise, the least that this is taken to be."""


@dataclass(frozen=True)
class Energy:
    """``sum of (force + prior) over the object + price * length of its boundary``."""

    source: Statistics | Criterion
    """A criterion is applied as it is, and statistics are fitted to each new mask."""
    prices: tuple[Price, ...]
    """Coarse to fine; the last one's cells are pixels."""
    noise_block: int | None = None
    """If given, the force's unit is its own noise, as measured on blocks of this side."""
    prior: Array | None = None
    inertia: float = 0.0
    """A pull toward each pixel's present side, which only a smoothing solver needs."""
    edges: Callable[[Picture, Pixels, tuple[int, ...]], Array] | None = None
    """Given a grid of cells and its factors, the share of the price that each face costs."""
    starts_near: bool = False
    """Whether the model's own start is already about right."""
    stray: float = 0.0
    """The pull that `Price.least_noise` guards against. A faint object's force has none so strong."""

    @property
    def refits(self) -> bool:
        return isinstance(self.source, Statistics) or self.source.follows_mask

    @property
    def has_light_rounds(self) -> bool:
        """Whether a new mask costs no new array of forces, so that several rounds can be kept."""
        return self.source.gives_lookup if isinstance(self.source, Statistics) else not self.refits

    def criterion(self, picture: Picture, mask: Array) -> Criterion:
        if isinstance(self.source, Criterion):
            return self.source
        return self.source.fit(picture.backend, self.source.summarise(picture, mask))

    def price_on(self, cell: int) -> Price:
        """A grid that is coarser than all takes the coarsest's."""
        return next(price for price in self.prices if price.cell <= cell)

    def relaxed(self, share: float) -> "Energy":
        """At a share of the price, though no less than what keeps dust away."""
        prices = (Price(each.cell, each.weight * share, each.least_noise / share) for each in self.prices)
        return replace(self, prices=tuple(prices))

    def unit(self, price: Price, pixels: Pixels, evidence: Evidence, mask: Array) -> Array | None:
        """The force's noise, on the backend, if that is its unit."""
        if self.noise_block is None:
            return None
        backend, block = pixels.backend, pixels.factors(self.noise_block)
        force, moments = evidence.force, evidence.moments
        if moments is None:
            moments = backend.moments(cast(Array, force)[None], mask, pixels.labels)
        floors = NOISE_FLOOR, price.least_noise, self.stray
        return backend.force_noise(force, mask, pixels.labels, moments, block, *floors)


def written_out(force: Force) -> Array:
    """A force as an array."""
    return force.table[force.bins] if isinstance(force, Lookup) else force


def halving(coarsest: int) -> list[int]:
    """Sides of cells, down to pixels."""
    return [coarsest >> halvings for halvings in range(coarsest.bit_length())]


def self_scaling(
    source: Statistics | Criterion, picture: Picture, noise_block: int = 4, stray: float = 0.0
) -> Energy:
    """An energy whose boundary is priced by the force's noise, so that the force's scale does not matter.

    `stray` is how hard a pixel in the tail of its own side may pull toward the other, if that is known.
    Under mottle, the prices are those of an image whose pixels are as large as its specks.
    """
    mottle, dimensions = measure_mottle(picture), picture.dimensions
    side, weights = mottle.side, NOISE_PRICES[dimensions]
    coarsest = max(4, 2 << int(math.log2(side)))
    *coarse, finest = (
        Price(cell, weights[max(round(math.log2(cell / side)), 0)] * side ** (1 - dimensions / 2))
        for cell in halving(coarsest)
    )
    speck_boundary = dimensions + math.sqrt(dimensions)
    finest = replace(finest, least_noise=stray / (SPECK * speck_boundary * finest.weight))
    return Energy(source, (*coarse, finest), max(noise_block, round(2 * mottle.reach)), stray=stray)
