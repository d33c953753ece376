"""Choosing what tells the regions apart: brightness, distribution or texture, with seeds or without."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..backends.protocol import Array, HostArray
from ..backends.sampling import scattered
from ..image.picture import Picture
from ..search.confidence import from_odds
from ..statistics.choice import best_view
from ..statistics.features import quantised
from .by_density import Blocks, blocks_of
from .by_level import find_levels, levels_of, whitening
from .cells import terms_at
from .clusters import (
    APART,
    COHERENT,
    MOST_GUESSED,
    Clusters,
    completed,
    groupings,
    means_by,
    squared_distances,
    those_apart,
)
from .criteria import Levels, bhattacharyya_forces
from .fit import RegionFit
from .moves import cheapest
from .shading import Shading

Features: TypeAlias = Literal["auto", "intensity", "texture"]

ALIKE = 0.25
"""In deviations of their pixels: two regions whose means are nearer are told apart by something else."""
PURE = 0.25
"""Of the least gap between levels. Blocks that ripple by more hold an edge, and are no region."""
BLOCKS_APART = 1.3 * APART
"""Histograms of nearby levels hardly overlap, so the bands of a ramp lie farther apart than their means."""
WIDE = 0.6
"""A coherence. The blocks along an edge make a group of their own, but a thin one."""
LEAST_BLOCKS = 9
"""Fewer may be those that a straight edge cuts alike."""
TOLERATED_ERROR = 0.1
"""Of the painted pixels. A later candidate must get this many more right."""
SELF_TEACHING = 2


class Proposal(NamedTuple):
    fit: RegionFit
    shading: Shading | None
    confidence: float
    least_share: float = 0.0
    """Of the image, that the rarest region seemed to hold, if the regions are in doubt."""


def propose(picture: Picture, count: int | None, features: Features, places: Sequence[HostArray]) -> Proposal:
    """Regions are numbered from dark to bright."""
    best = None if picture.is_constant or count == 1 else _best_candidate(picture, count, features, places)
    if best is None and count not in (None, 1):
        raise not_borne_out(count, len(propose(picture, None, features, places).fit))
    if best is None:
        return Proposal(RegionFit.blank(picture.intensities, 1), None, 1.0)
    found = best.clusters
    if len(best.fit) == 1:
        # Plain noise is surely one region. What hangs together may be several that were not told apart.
        coherence = groupings(found.cells, 2)[1].coherences.min()
        view = best_view(picture)  # It also sees what is too thin for cells.
        doubt = max(coherence / COHERENT, view.significance(None) if view else 0, 1e-3)
        return Proposal(best.fit, None, from_odds(1 / doubt))
    confidence = from_odds(
        found.separation / (APART if isinstance(best.fit.criterion, Levels) else BLOCKS_APART)
    )
    shares = np.sort(np.bincount(found.owners, minlength=len(best.fit))) / len(found.owners)
    return Proposal(best.fit, best.shading, confidence, 0 if found.are_apart else shares[0])


def not_borne_out(count: int | None, shown: int) -> ValueError:
    return ValueError(
        f"regions is {count}, but the image does not bear that out: it shows {shown}. "
        "Ask for fewer, or paint each region in seeds"
    )


class _Candidate(NamedTuple):
    clusters: Clusters
    fit: RegionFit
    shading: Shading | None = None

    @property
    def merit(self) -> tuple[bool, int, float]:
        return self.clusters.are_real, len(self.fit), self.clusters.separation


def _best_candidate(
    picture: Picture, count: int | None, features: Features, places: Sequence[HostArray]
) -> _Candidate | None:
    """Simpler criteria come first, and the search ends when one has told the regions apart."""
    candidates, least_gap = [], np.inf
    if features != "texture":
        found, shading = find_levels(picture, count, places)
        centres = np.linalg.solve(whitening(picture)[0], found.centres.T).T
        levels = levels_of(picture, found.cells, found.centres[np.argsort(centres.sum(1))])
        candidates.append(
            _Candidate(found, RegionFit(picture.intensities, levels, shading is not None), shading)
        )
        plain = (found.separations > APART) & (found.coherences > WIDE) & ~np.eye(len(centres), dtype=bool)
        least_gap = np.sqrt(squared_distances(centres, centres)[plain].min(initial=np.inf))
    for kind in _kinds(features):
        is_told = any(
            each.clusters.are_apart and len(each.fit) > 1 and each.clusters.coherences.min() > WIDE
            for each in candidates
        )
        if is_told and (count or kind == "texture"):
            break
        for blocks in blocks_of(picture, kind, places):
            found = completed(those_apart(blocks.cells, count), count) if count else _counted(blocks)
            blocks = replace(blocks, cells=found.cells)
            if len(found.centres) > 1 and (
                features == "texture" or _adds_to_brightness(blocks, found, least_gap)
            ):
                candidates.append(_by_density(picture, blocks, found))
    return max(
        (each for each in candidates if each.clusters.are_real), key=lambda each: each.merit, default=None
    )


def _counted(blocks: Blocks) -> Clusters:
    """As many groups as are plainly regions. That may be one."""
    one, *more = groupings(blocks.cells, MOST_GUESSED)
    apart = (found for found in reversed(more) if found.are_apart and found.separation > BLOCKS_APART)
    return next((found for found in apart if np.bincount(found.owners).min() >= LEAST_BLOCKS), one)


def _kinds(features: Features) -> tuple[str, ...]:
    return ("intensity", "texture") if features == "auto" else (features,)


def _adds_to_brightness(blocks: Blocks, found: Clusters, least_gap: float) -> bool:
    """Histograms part any two levels, even those of one ramp of light, and the blocks along an edge too."""
    means, deviations, ripples = blocks.levels(found.owners, len(found.centres))
    alike = squared_distances(means, means) <= ALIKE**2 * np.add.outer(deviations**2, deviations**2)
    are_wide = found.coherences.min() > WIDE and ripples.max() < PURE * least_gap
    return bool(found.are_apart and are_wide and alike.sum() > len(means))


def _by_density(picture: Picture, blocks: Blocks, found: Clusters) -> _Candidate:
    count = len(found.centres)
    densities = blocks.densities(found.owners, np.zeros((count, blocks.histograms.shape[1])))
    order = np.argsort(blocks.levels(found.owners, count)[0].sum(1))
    criterion = blocks.criterion(np.argsort(order)[found.owners], densities[order])
    return _Candidate(found, RegionFit(picture.intensities, criterion, False))


def propose_for_seeds(
    picture: Picture, seeds: Array, count: int, features: Features, places: Sequence[HostArray]
) -> Proposal:
    """Regions have the seeds' numbers. The confidence is how well the criterion alone bears the seeds out."""
    backend, drawn = picture.backend, []
    for region in range(1, count + 1):
        if not len(painted := backend.xp.flatnonzero((seeds == region) & picture.counted)):
            raise ValueError(
                f"seeds marks no usable pixel of region {region}; number the regions from 1 to {count}"
            )
        drawn.append(painted[backend.asarray(scattered(painted.shape))])
    positions, regions = backend.xp.concatenate(drawn), np.arange(count).repeat([len(each) for each in drawn])

    best, least = Proposal(RegionFit.blank(picture.intensities, count), None, 0), np.inf
    for fit, shading in () if picture.is_constant else _taught(picture, positions, regions, features, places):
        factors = picture.factors(2 * fit.criterion.coarsest)
        costs = backend.pool(fit.costs(picture, shading, places), picture.labels, factors)
        wrong = backend.to_host(picture.spread(cheapest(backend, costs), factors).take(positions)) != regions
        if (error := (np.bincount(regions, wrong) / np.bincount(regions)).mean()) < least - TOLERATED_ERROR:
            best, least = Proposal(fit, shading, from_odds(2 * TOLERATED_ERROR / max(error, 1e-3))), error
        if least <= TOLERATED_ERROR:
            break
    return best


def _taught(
    picture: Picture, positions: Array, regions: HostArray, features: Features, places: Sequence[HostArray]
) -> Iterator[tuple[RegionFit, Shading | None]]:
    backend, count = picture.backend, regions[-1] + 1
    if features != "texture":
        matrix, (found, shading) = whitening(picture)[0], find_levels(picture, count, places)
        values = backend.to_host(picture.image.reshape(len(matrix), -1).take(positions, 1)).T @ matrix.T
        if shading is not None:
            indices = np.unravel_index(backend.to_host(positions), picture.shape)
            offset, gain = shading.fields(terms_at(np.column_stack(list(map(np.take, places, indices)))))
            values = (values - offset) / gain[:, None]
        means = np.array([np.median(values[regions == region], 0) for region in range(count)])
        yield (
            RegionFit(picture.intensities, levels_of(picture, found.cells, means), shading is not None),
            shading,
        )
    for kind in _kinds(features):
        if (blocks := next(blocks_of(picture, kind, places), None)) is None:
            continue
        bins = backend.to_host(quantised(picture, kind, blocks.quantiser).take(positions))
        width = blocks.histograms.shape[1]
        painted = densities = means_by(regions, np.eye(width)[bins], np.zeros((count, width)))
        # A few dabs show little of a density, so the blocks that are most like them add to it.
        for _ in range(SELF_TEACHING):
            flat = blocks.histograms[blocks.cells.is_flat]
            owners = np.einsum("kb,nb->nk", bhattacharyya_forces(densities), flat).argmin(1)
            densities = (painted + blocks.densities(owners, painted)) / 2
        yield RegionFit(picture.intensities, blocks.criterion(owners, densities), False), None
