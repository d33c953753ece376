"""Groups among cells, and whether the image bears them out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .cells import Cells

APART = 4.5
"""In deviations. The halves of a Gaussian lie 2.7 apart, and those of an even ramp 3.5."""
COHERENT = 0.3
"""Of the way from chance to certainty, that a cell's neighbour is in its own group of two."""
FEWEST_CELLS = 4
FLAT_RIMS = 0.02
"""Of the cells on a boundary, up to this share are flat, where they lie on a neck or a ridge."""
MOST_GUESSED, MOST_REGIONS = 8, 16
ROUNDS, OFFERS, MOST_POINTS = 12, 32, 2048
MIXTURE_ROUNDS = 40


def squared_distances(points: HostArray, centres: HostArray) -> HostArray:
    """``(centres, points)``."""
    offsets = np.ascontiguousarray(points.T) - centres[:, :, None]
    return np.einsum("kfn,kfn->kn", offsets, offsets)


def nearest_of(points: HostArray, centres: HostArray) -> HostArray:
    """The index of each point's nearest centre."""
    if centres.shape[1] > 1:
        return squared_distances(points, centres).argmin(0)
    order = np.argsort(centres[:, 0], stable=True)  # Grey is common, and needs only comparisons.
    middles = (centres[order[1:]] + centres[order[:-1]]) / 2
    return order.take((points[:, 0] > middles).sum(0, np.uint8))


def means_by(owners: HostArray, points: HostArray, otherwise: HostArray) -> HostArray:
    sizes = np.bincount(owners, minlength=len(otherwise))[:, None]
    sums = np.column_stack([np.bincount(owners, column, len(otherwise)) for column in points.T])
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), otherwise)


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each cell belongs to the nearest centre."""

    cells: Cells
    centres: HostArray

    @property
    def points(self) -> HostArray:
        return self.cells.flat_values

    @lazy
    def owners(self) -> HostArray:
        return nearest_of(self.points, self.centres)

    @lazy
    def offsets(self) -> HostArray:
        return self.points - self.centres.take(self.owners, 0)

    @lazy
    def misfit(self) -> float:
        """The mean distance. Squares would favour a few far cells over many near ones."""
        return float(np.sqrt(np.einsum("nf,nf->n", self.offsets, self.offsets)).mean())

    @lazy
    def separations(self) -> HostArray:
        """Between each two groups, in their deviations along the line that joins them."""
        count, gaps = len(self.centres), self.centres[:, None] - self.centres
        products = np.einsum("nf,ng->nfg", self.offsets, self.offsets).reshape(len(self.offsets), -1)
        covariances = means_by(self.owners, products, np.zeros((count, 1))).reshape(count, gaps.shape[2], -1)
        spreads = np.einsum("kjf,kfg,kjg->kj", gaps, covariances, gaps).clip(0)
        apart = np.square(gaps).sum(2) / np.sqrt((spreads + spreads.T) / 2 + 1e-18)
        has_cells = np.bincount(self.owners, minlength=count) >= min(FEWEST_CELLS, len(self.points) // count)
        return np.where(np.eye(count, dtype=bool), np.inf, apart * np.outer(has_cells, has_cells))

    @lazy
    def coherences(self) -> HostArray:
        """For each two groups, as `COHERENT`."""
        cells, count = self.cells, len(self.centres)
        own, *others = (nearest_of(values, self.centres) for values in cells.both)
        meetings = sum(np.bincount(own * count + other, minlength=count**2) for other in others)
        meetings = np.reshape(meetings, (count, count))
        within, across = np.diag(meetings), (meetings + meetings.T) / 2
        chance = (
            (within[:, None] + across)
            * (within + across)
            / np.maximum(within[:, None] + within + 2 * across, 1)
        )
        return np.where(np.eye(count, dtype=bool), 1, 1 - across / np.maximum(chance, 1e-9))

    @property
    def separation(self) -> float:
        return float(self.separations.min())

    @property
    def are_apart(self) -> bool:
        is_plain = self.separation > APART and self.are_real and not self.cells.has_rough_regions
        return is_plain and not self.has_group_of_rims

    @lazy
    def has_group_of_rims(self) -> bool:
        """Such cells are few, and scatter between two levels. Those of a rare region keep to one."""
        owners = self.owners, nearest_of(self.cells.values, self.centres)
        flat, every = (np.bincount(each, minlength=len(self.centres)) for each in owners)
        return bool((self.separations[flat < FLAT_RIMS * every] < 2 * APART).any())

    @property
    def are_real(self) -> bool:
        """False if some group is empty, or is a part of another's noise."""
        return self.separation > 0 and bool((self.coherences > COHERENT).all())

    def settled(self) -> Self:
        return type(self)(self.cells, _settled(self.points, self.centres))


def groupings(cells: Cells, most: int) -> list[Clusters]:
    """Into 1, 2 and so on up to `most` groups, each grown from the one before."""
    points = cells.flat_values
    found = [Clusters(cells, points.mean(0, keepdims=True))]
    while len(found) < most:
        grown = (Clusters(cells, centres) for centres in _grown(points, found[-1].centres, 0))
        tries = sorted(grown, key=lambda each: each.misfit)
        # A rare group adds less to the misfit than the noise of a common one, so that alone cannot choose.
        found.append(next((each for each in tries if each.are_apart), tries[0]))
    return found


def those_apart(cells: Cells, count: int | None) -> Clusters:
    """As many groups as lie apart, up to `count`. That may be one."""
    return next(found for found in reversed(groupings(cells, count or MOST_GUESSED)) if found.are_apart)


def completed(found: Clusters, count: int | None) -> Clusters:
    """With more groups if need be. They shade into the others, or are fine mixtures and have no flat cell."""
    every, pinned = replace(found.cells, has_rough_regions=True), len(found.centres)
    while len(found.centres) < (count or 0):
        tries = _grown(every.values, found.centres, pinned if pinned > 1 else 0)
        found = min((Clusters(every, centres) for centres in tries), key=lambda each: each.misfit)
    return _as_mixture(found) if len(found.centres) > pinned == 1 else found


def _as_mixture(found: Clusters) -> Clusters:
    """Where groups overlap, k-means evens their sizes out. Gaussians of one spread leave a rare one rare."""
    points, centres = found.points[:: -(-len(found.points) // (2 * MOST_POINTS))], found.centres
    shares, variance = (
        np.bincount(found.owners, minlength=len(centres)) + 1.0,
        np.square(found.offsets).mean(),
    )
    for _ in range(MIXTURE_ROUNDS):
        distances = squared_distances(points, centres)
        odds = shares[:, None] * np.exp((distances.min(0) - distances) / (2 * variance + 1e-12))
        parts = odds / odds.sum(0) + 1e-12
        shares, variance = parts.sum(1), (parts * distances).sum() / points.size
        centres = np.einsum("kn,nf->kf", parts, points) / shares[:, None]
    return Clusters(found.cells, centres)


def _grown(points: HostArray, centres: HostArray, pinned: int) -> Iterator[HostArray]:
    """With one more centre: far from the others, where it gains most, or all spread anew."""
    nearest = squared_distances(points, centres).min(0)
    farthest = np.argpartition(nearest, np.arange(-min(FEWEST_CELLS, len(nearest)), 0))[-FEWEST_CELLS:]
    taken = np.r_[farthest, : len(points) : -(-len(points) // MOST_POINTS)]
    points, nearest = points[taken], nearest[taken]
    offers = points[np.argsort(nearest)[np.linspace(len(points) // 2, len(points) - 1, OFFERS).astype(int)]]
    best = offers[np.sqrt(np.minimum(squared_distances(points, offers), nearest)).sum(1).argmin()]
    for added in points[0], best:
        yield _settled(points, np.vstack([centres, added]), pinned)
    if not pinned:
        ranked = points[np.argsort(points[:, points.var(0).argmax()])]
        yield _settled(
            points, ranked[(np.arange(1, 2 * len(centres) + 2, 2) * len(ranked)) // (2 * len(centres) + 2)]
        )


def _settled(points: HostArray, centres: HostArray, pinned: int = 0) -> HostArray:
    """By Lloyd's rounds, in which the first so many centres stay."""
    earlier = np.full(len(points), -1)
    for _ in range(ROUNDS):
        owners = nearest_of(points, centres)
        centres = np.vstack([centres[:pinned], means_by(owners, points, centres)[pinned:]])
        if np.count_nonzero(owners != earlier) < 1 + len(points) // 200:
            break
        earlier = owners
    return centres
