"""The force of `LocalContrast`: a threshold that follows the light below and the nearest object above."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..image.picture import Picture, forget, measured_once
from ..image.pixels import Pixels
from ..statistics.excerpts import blurred, cells_of, pooled
from ..statistics.light import Ground, Light, Lighting, Trend, trend_of
from ..statistics.pockets import Pockets
from ..statistics.spikes import despiked
from ..statistics.views import View, measure_lattice, view_of
from .energy import Criterion, Evidence

CORE_SHARE = 0.6
LEAST_GAIN = 0.1
"""It is extrapolated to where no object shows."""
PEAK_CELL = 2
"""A height is taken over two passes of a box of three such cells: about the width of a blurred edge."""


class Peaks(NamedTuple):
    """How high the objects near each cell stand above the light."""

    grid: Pixels
    smooth: Array
    sums: Array
    factors: tuple[int, ...]
    usual: float

    @classmethod
    def of(cls, grid: Pixels, flat: Array, usual: float = math.inf) -> "Peaks":
        smooth, factors = blurred(grid, flat), grid.factors(PEAK_CELL)
        radii = [
            round(PEAK_CELL / (step * factor)) for step, factor in zip(grid.spacing, factors, strict=True)
        ]
        backend = grid.backend
        sums = backend.box_filter(backend.peak_sums(flat, smooth, grid.labels, factors, usual), radii, 2)
        return cls(grid, smooth, sums, factors, usual)

    def thresholds(self, share: float) -> Array:
        grid = self.grid
        return grid.backend.peak_threshold(self.sums, None, grid.shape, self.factors, share, 0, self.usual)


@dataclass(frozen=True, eq=False)
class ContrastCriterion(Criterion):
    mixture: tuple[float, ...]
    sign: int
    """1 if what stands out is brighter than its ground, and -1 if darker."""
    cell: int
    """The side of the cells on which the edges stand out from the noise."""
    lighting: Lighting
    level: float
    """Of the ground, if the light is even. Uneven light is measured on each image."""
    ground: Ground
    edge_share: float
    """Of an object's height, at its edge."""
    floor: float
    """What lies no higher above the light is never object."""
    usual: float = math.inf
    """The median object's threshold. None is higher away from the ground, so bright spots dig no moats."""
    inverted: bool = False
    """Whether the caller wants the ground."""
    trend_kind: Trend = "quadratic"
    gain_slope: float = 0.0
    """Of the `gain` against the light."""
    widest_pocket: float = 0.0
    """In cells. Up to this width, what the objects enclose is theirs: only their rims stand out."""
    light: Light | None = field(default=None, metadata={"stored": False})
    """If it is known already, or is that of a whole image of which the picture is a block."""

    @property
    def reach(self) -> float:
        pockets = self.widest_pocket and self.widest_pocket + 4
        return (3 * PEAK_CELL + 1 + pockets) * self.cell + 1

    @property
    def has_steps(self) -> bool:
        """Then the light is measured on the fine lattice."""
        return self.lighting == "stepped"

    @property
    def cores(self) -> Self:
        """Without the objects' rims, which are mixtures, and would mislead a model that starts from them."""
        factor = 1 if self.inverted else CORE_SHARE / min(self.edge_share, 1 / 2)
        return replace(
            self, edge_share=factor * self.edge_share, floor=factor * self.floor, usual=factor * self.usual
        )

    @property
    def lowest_floor(self) -> float:
        """Under the dimmest of its light."""
        return self.floor * float(self.gain(self.light).levels.min() if self.light else 1)

    def view(self, picture: Picture) -> View:
        """In its mixture, and at its scale."""
        return view_of(picture, self.mixture, self.cell, self.trend_kind)

    def light_on(self, lattice: Light) -> Light:
        """From an image's lattice, as it was measured."""
        levels = self.sign * lattice.levels
        if self.has_steps:
            return lattice.at(self.ground.stepped(levels))
        level = self.ground.even(levels)
        smooth = np.full(levels.shape, level)
        if not self.ground.is_even(levels - level, self.trend_kind):
            smooth = self.ground.smooth(levels, trend_of(levels, self.trend_kind))
        return lattice.at(smooth if self.lighting == "smooth" else self.ground.patchy(levels, smooth))

    def gain(self, light: Light) -> Light:
        """What the light multiplies the objects' heights by. It is 1 under the median light."""
        if not self.gain_slope:
            return light.at(np.ones(light.levels.shape))
        return light.at(np.maximum(1 + self.gain_slope * light.from_median.levels, LEAST_GAIN))

    def on_host(self, backend: Backend) -> Self:
        return replace(self, light=None)

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        return Evidence(_applied(picture, self)[0])

    def start(self, picture: Picture, cell: int) -> Array:
        return _applied(picture, self)[1]


def even_light(level: float, dimensions: int) -> Light:
    origin: HostArray = np.zeros(1)
    return Light(np.full((1,) * dimensions, level), [origin] * dimensions)


@measured_once
def _applied(picture: Picture, criterion: ContrastCriterion) -> tuple[Array, Array]:
    """The force, and the mask that it gives once it is blurred."""
    backend, cell, factors = picture.backend, criterion.cell, picture.factors(criterion.cell)
    if criterion.lighting == "even":
        light = even_light(criterion.level, len(picture.shape))
    else:
        light = criterion.light or criterion.light_on(
            measure_lattice(picture, criterion.mixture, cell, criterion.has_steps)
        )
    places = [np.arange(size) for size in picture.shape]
    flat = light.subtract(backend, despiked(picture, criterion.mixture), criterion.sign, places)
    forget(picture, despiked)  # It is rarely needed again, and the solver can take its memory.
    gain = criterion.gain(light).spread(backend, flat, places) if criterion.gain_slope else None
    if gain is not None:
        flat /= gain

    peaks = Peaks.of(cells_of(picture, cell), pooled(picture, flat, factors), criterion.usual)
    grid, sums, limits = peaks.grid, peaks.sums, (criterion.edge_share, criterion.floor, criterion.usual)
    cells = backend.peak_threshold(sums, peaks.smooth, grid.shape, peaks.factors, *limits, grid.labels)
    spans = np.multiply(factors, peaks.factors).tolist()
    del peaks  # The force can take the blurred image's memory.
    force = backend.peak_threshold(sums, flat, picture.shape, spans, *limits)
    if gain is not None:
        force *= gain  # The price is against the noise, which was divided too.
    if criterion.widest_pocket:
        filling = Pockets.of(grid, cells).filling(criterion.widest_pocket) & grid.counted
        cells, within = cells | filling, backend.expand(filling, picture.labels, factors)
        force = backend.xp.where(within, force.clip(None, -criterion.floor), force)
    if criterion.inverted:
        force, cells = -force, ~cells & grid.counted
    return force, cells if cell == 1 else backend.expand(cells, picture.labels, factors)
