"""What each region costs at each pixel, in units of one face's price."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..backends.protocol import Array, HostArray, Rims
from ..image.picture import Picture
from ..image.pixels import principal_axes
from ..models.energy import NOISE_FLOOR, NOISE_PRICES, SPECK
from ..statistics.excerpts import blurred
from ..statistics.features import FILTER_REACH, quantised
from ..statistics.quantisers import Quantiser
from .borders import trusted
from .clusters import squared_distances

LEAST_PRICE = 0.7
"""Of the squared gap between two levels. A disc of radius under twice this cannot pay for its boundary."""
NOISE_PRICE = {2: 4.0, 3: 2.0}
"""Of the noise's variance."""
RIM_SLACK, RIM_TOLL = 0.7, 1.0
"""A level is charged where the slope would carry on, both ways, over so much of the gaps to the next."""
RIM_NOISE = 0.5
"""Of the noise. Two blurs leave a third of this in a slope."""
DEVIATION = 1.48
"""Of a Gaussian, in median offsets."""
LEAK = 0.02
"""Of the whole image's density, which each region's is taken to hold, so that none vanishes."""


@dataclass(frozen=True, eq=False)
class Levels:
    """Regions that differ in their mean."""

    whitening: HostArray
    """To channels whose noise is alike."""
    means: HostArray
    """``(regions, channels)``, after that."""
    noise: float
    edge_width: float
    """In pixels, or 0 if a region is rough, so that a slope is no sign of an edge."""
    coarsest: int
    fade: tuple[float, ...] = ()
    """How far off the levels are in each layer along the border of an roi."""

    @property
    def reach(self) -> float:
        return max(3, len(self.fade))

    def __len__(self) -> int:
        return len(self.means)

    def costs(self, picture: Picture, whitened: Array) -> Array:
        """Each is against the nearest level, so that near and far pairs of regions are smoothed alike."""
        backend = picture.backend
        costs = backend.mix(whitened, -2 * self.means, np.square(self.means).sum(1))
        squared_gaps = squared_distances(self.means, self.means)
        rims = self._rims(picture, whitened) if len(self) > 2 and self.edge_width else None
        costs = backend.price_levels(costs, 1 / self._price(picture, squared_gaps), rims)
        return trusted(picture, costs, self.fade, np.sqrt(squared_gaps[squared_gaps > 0].min(initial=np.inf)))

    def _price(self, picture: Picture, squared_gaps: HostArray | float) -> HostArray:
        return np.maximum(LEAST_PRICE * squared_gaps, NOISE_PRICE[picture.dimensions] * self.noise**2 + 1e-12)

    def _rims(self, picture: Picture, whitened: Array) -> Rims:
        """A blurred edge between a dark and a bright region passes through the levels between them."""
        backend = picture.backend
        axis = principal_axes(np.atleast_2d(np.cov(self.means.T)))[1][0]
        levels, tolls = self.means @ axis, np.zeros((len(self), 5))
        values = blurred(picture, blurred(picture, backend.mix(whitened, axis[None], np.zeros(1))[0]))
        noise = [RIM_NOISE * self.noise + 1e-6] * values.ndim
        steps = [step / self.edge_width for step in picture.spacing]
        for row, level in zip(tolls, levels, strict=True):
            if levels.min() < level < levels.max():
                below, above = level - levels[levels < level].max(), levels[levels > level].min() - level
                squared = min(below, above) ** 2
                toll = RIM_TOLL * LEAST_PRICE * squared / self._price(picture, squared)
                row[:] = level - RIM_SLACK * below, 1 / below, level + RIM_SLACK * above, 1 / above, toll
        return Rims(values, backend.edges(values, picture.labels, steps, noise, None), tolls)


@dataclass(frozen=True, eq=False)
class Densities:
    """Regions that differ in the distribution of their values or of their texture."""

    features: str
    quantiser: Quantiser
    tables: HostArray
    """``(regions, bins)``."""
    coarsest: int

    @property
    def reach(self) -> float:
        return FILTER_REACH if self.features == "texture" else 0

    def __len__(self) -> int:
        return len(self.tables)

    def costs(self, picture: Picture, _: Array) -> Array:
        tables = picture.backend.asarray(self.tables.astype(np.float32))
        return tables.take(quantised(picture, self.features, self.quantiser), 1)


Criterion: TypeAlias = Levels | Densities


def bhattacharyya_forces(densities: HostArray) -> HostArray:
    """What the sum of all pairs' overlaps gains when a pixel of each bin joins each region."""
    roots = np.sqrt(densities + LEAK * densities.mean(0) + 1e-3 / densities.shape[1])
    return roots.sum(0) / roots - (roots @ roots.sum(0))[:, None]


def priced(
    forces: HostArray, histograms: HostArray, owners: HostArray, pixels: int, dimensions: int
) -> HostArray:
    """In units of the noise that blocks of so many `pixels` show in the force between rival regions."""
    costs, rivalries = np.einsum("kb,nb->nk", forces, histograms), []
    for region in np.unique(owners):
        leads = np.delete(costs[owners == region] - costs[owners == region, region, None], region, 1)
        lead = leads[:, leads.mean(0).argmin()]
        noise = DEVIATION * np.median(abs(lead - np.median(lead))) * np.sqrt(pixels)
        rivalries.append((lead.mean(), max(noise, 2 * NOISE_FLOOR * lead.mean(), 1e-9)))
    # The closest contest sets the price, and no lone pixel may pay for its own boundary.
    tables = (forces - forces.min(0)) / (NOISE_PRICES[dimensions][-1] * min(rivalries)[1])
    return np.minimum(tables, SPECK * (dimensions + np.sqrt(dimensions)))
