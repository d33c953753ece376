"""Which basins belong together, and what is dust. Every test is of ratios, so none needs a diameter."""

from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import HostArray
from ..statistics.bodies import Bodies, ball_volume
from .basins import Landscape
from .masses import Masses

# A cut stands if the log of the lower summit over the pass exceeds the sum of these.
LEAST_NECK = 0.03
FOR_LENGTH, ROUND_LENGTH = 0.2, 1.25
"""Times how far apart summits or centres lie beyond this many summed depths: a long object's width varies."""
FOR_SMALLNESS, USUAL_PAIR = 0.3, 1.2
"""Times what the two lack of this many typical objects: they are more likely one that has a dent."""
MOST_FOR_ROUNDNESS = 0.1
"""Taken off, by as much as two ellipses fit the parts better than one fits the whole."""
HOLLOW = 1.3
"""In a clump that is this much wider than deep, holes may have made the necks, and not its outline."""
LOBE = 0.4
"""Of the median object's diameter. A part that is smaller joins its neighbour, whatever the neck."""

DUST = 0.3
"""Of the typical object's diameter."""
WIDEST_SPECK = 6
"""In pixels. What is wider is not dust for being small beside a few giants."""


class _Usual(NamedTuple):
    """Sizes, in pixels."""

    median: float
    typical: float
    """Of the object that the median pixel lies in."""

    @classmethod
    def among(cls, sizes: HostArray) -> Self:
        ranked = np.sort(sizes)
        return cls(ranked[(len(ranked) - 1) // 2], ranked[np.searchsorted(ranked.cumsum(), ranked.sum() / 2)])


def owners_of(basins: Bodies, land: Landscape) -> HostArray:
    """For each basin, one that stands for its object."""
    owners, objects = _merged(Masses.of(basins), land, np.arange(len(land.peaks)), None)
    owners, objects = _merged(objects, land, owners, _Usual.among(objects.sizes[objects.sizes > 0]))
    return _without_cuts_between_holes(objects, land, owners)


def dust_size(sizes: HostArray, shape: tuple[int, ...], spacing: tuple[float, ...]) -> float:
    """In pixels. `spacing` is in those of the finest axis."""
    if not len(sizes):
        return 0
    ndim = max(sum(size > 1 for size in shape), 2)
    usual, widest = _Usual.among(sizes), ball_volume(WIDEST_SPECK, ndim) / np.prod(spacing)
    return max(DUST**ndim * usual.median, min(DUST**ndim * usual.typical, widest))


def _merged(
    objects: Masses, land: Landscape, owners: HostArray, usual: _Usual | None
) -> tuple[HostArray, Masses]:
    """In each round, every object that is not cut off from a higher one joins it, over their highest pass."""
    order = np.argsort(-land.passes, stable=True)
    pairs, passes = land.neighbours[:, order], land.passes[order]
    while True:
        pairs = owners[pairs]
        apart = pairs[0] != pairs[1]
        pairs, passes = pairs[:, apart], passes[apart]
        one, other = land.peaks[pairs]
        lower, higher = np.where(np.where(one == other, pairs[0] < pairs[1], one < other), pairs, pairs[::-1])
        first, second = objects.select(lower), objects.select(higher)

        offsets = land.places[lower] - land.places[higher], (first.centres - second.centres).T * land.spacing
        distances = np.linalg.norm(offsets, axis=2).max(0)
        lengths = distances / (land.depths[lower] + land.depths[higher] + 1)
        needed = LEAST_NECK + FOR_LENGTH * (lengths - ROUND_LENGTH).clip(0)
        gain_in_fit = np.log(first.joined_to(second).ellipses / (first.ellipses + second.ellipses))
        needed -= np.minimum(gain_in_fit, MOST_FOR_ROUNDNESS)
        if usual is not None:
            needed[np.minimum(first.sizes, second.sizes) < LOBE ** len(land.spacing) * usual.median] = np.inf
            needed += FOR_SMALLNESS * (USUAL_PAIR - (first.sizes + second.sizes) / usual.typical).clip(0, 1)
        # Where there is no neck at all, as along a smooth ring, no gain can make one.
        joins = np.flatnonzero(np.log((1 + land.peaks[lower]) / (1 + passes)) < np.maximum(needed, 1e-3))
        if not len(joins):
            return owners, objects

        movers, highest = np.unique(lower[joins], return_index=True)
        parents = np.arange(len(owners))
        parents[movers] = higher[joins[highest]]
        while ((grandparents := parents[parents]) != parents).any():
            parents = grandparents
        owners, objects = parents[owners], objects.joined(parents)


def _without_cuts_between_holes(objects: Masses, land: Landscape, owners: HostArray) -> HostArray:
    """A hollow clump is one object, such as a stamped coin, if one ellipse fits it better than several do."""
    from scipy import sparse

    links = sparse.coo_array((np.ones(len(land.passes)), land.neighbours), shape=(len(owners),) * 2)
    clumps = sparse.csgraph.connected_components(links, directed=False)[1]
    wholes, heads = objects.joined(clumps), np.flatnonzero(objects.sizes)
    depths, first_heads = np.zeros(len(owners)), np.full(len(owners), len(owners))
    np.maximum.at(depths, clumps, land.depths)
    np.minimum.at(first_heads, clumps[heads], heads)
    is_one = wholes.ellipses < np.bincount(clumps[heads], objects.select(heads).ellipses, len(owners))
    covariances = wholes.covariances[..., is_one].T * np.outer(land.spacing, land.spacing)
    squared_widths = (len(land.spacing) + 2) * np.linalg.eigvalsh(covariances)[:, 0]
    is_one[is_one] = squared_widths > (HOLLOW * depths[is_one]) ** 2
    return np.where(is_one[clumps], first_heads[clumps], owners)
