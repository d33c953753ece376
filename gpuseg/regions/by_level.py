"""Regions that differ in brightness or colour, under even or uneven light."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from ..image.intensities import noise_whitening
from ..image.picture import Picture, measured_once
from .borders import measure_fade, without_fade
from .cells import Cells
from .clusters import (
    MOST_GUESSED,
    MOST_REGIONS,
    Clusters,
    completed,
    groupings,
    squared_distances,
    those_apart,
)
from .criteria import Levels
from .shading import Shading, first_guesses, refined

MOST_CELLS = 1 << 14
CELL_NOISE = 0.15
"""Cells are wide enough that their noise is this share of the regions' deviation."""
WIDEST_CELL, FEWEST_CELLS_ACROSS = 16, 16
UNEVEN_GAIN = 1.25
"""Light that is free to vary can also follow the regions, so it must part them this much better."""
CELLS_FOR_LIGHT = 500
SHARP_EDGE, WIDEST_EDGE = 3.0, 16.0
EDGE_REACH = 1.2
"""An edge's width over the gap between its levels divided by its slope."""


class Finding(NamedTuple):
    clusters: Clusters
    shading: Shading | None


@measured_once
def whitening(picture: Picture) -> tuple[HostArray, float]:
    """To channels of unit variance in all, whose noise is alike; and the deviation of that noise."""
    around, covariance = picture.image_sample.neighbourhoods, picture.intensities.covariance
    steps = np.hstack([*(around[1:] - around[0]), np.zeros((len(covariance), 1))])
    steps = steps[:, ~np.isnan(steps[0])]
    sizes = np.square(steps).sum(0)
    calm = steps[:, sizes <= 10 * np.median(sizes)]  # The others cross edges.
    noise = np.einsum("in,jn->ij", calm, calm) / (2 * calm.shape[1])
    matrix = noise_whitening(noise, covariance)
    matrix /= math.sqrt(np.trace(matrix @ covariance @ matrix.T))
    return matrix, math.sqrt(np.linalg.eigvalsh(matrix @ noise @ matrix.T).max().clip(0))


@measured_once
def _fade(picture: Picture) -> tuple[float, ...]:
    return measure_fade(picture, whitening(picture)[0])


def cell_side(picture: Picture, noise: float) -> int:
    signal = math.sqrt(max(1 - len(picture.intensities.matrix) * noise**2, 1e-3))
    side = math.ceil((noise / (CELL_NOISE * signal)) ** (2 / picture.dimensions))
    return max(min(max(side, 2), WIDEST_CELL, int(picture.mean_side / FEWEST_CELLS_ACROSS)), 1)


def level_cells(picture: Picture, matrix: HostArray, side: int, places: Sequence[HostArray]) -> Cells:
    factors = picture.factors(side)
    means = picture.backend.pool(picture.image, picture.labels, factors)
    cells = Cells.sampled(picture, means, factors, MOST_CELLS, places)
    return cells.mapped(np.einsum("anc,dc->and", cells.both, matrix))


def levels_of(picture: Picture, cells: Cells, means: HostArray) -> Levels:
    matrix, noise = whitening(picture)
    steps = np.multiply(cells.factors, picture.spacing)
    width = 0 if cells.has_rough_regions else _edge_width(cells, means, steps)
    return Levels(matrix, means, noise, width, max(2, 1 << int(math.log2(steps.min()))), _fade(picture))


def _edge_width(cells: Cells, means: HostArray, steps: HostArray) -> float:
    """From the slopes of the cells that lie halfway between two levels."""
    if len(means) < 3:  # No level lies between two others.
        return SHARP_EDGE
    distances = np.sqrt(squared_distances(cells.values, means))
    first, second = np.argsort(distances, 0)[:2]
    gaps = np.linalg.norm(means[first] - means[second], axis=1)
    halfway = np.sort(distances, 0)[1] < 2 / 3 * gaps
    slopes = np.linalg.norm((cells.neighbours - cells.values) / steps[:, None, None], axis=(0, 2))
    steepness = np.median(slopes[halfway] / gaps[halfway]) if halfway.any() else 1
    # The cells blur an edge too.
    squared = (EDGE_REACH / max(steepness, 1e-6)) ** 2 - steps.min() ** 2
    return math.sqrt(np.clip(squared, SHARP_EDGE**2, WIDEST_EDGE**2))


def find_levels(picture: Picture, count: int | None, places: Sequence[HostArray]) -> Finding:
    matrix, noise = whitening(picture)
    side, picture = cell_side(picture, noise), without_fade(picture, _fade(picture))
    cells = level_cells(picture, matrix, side, places)
    best = Finding(those_apart(cells, count), None)
    # Steps between pixels understate noise that is correlated, or that grows with the level.
    if len(best.clusters.centres) != count:
        wider = those_apart(level_cells(picture, matrix, 2 * side, places), count)
        best = max(best, Finding(wider, None), key=lambda each: len(each.clusters.centres))
    # Thin regions hold no cell of the usual width.
    for narrow in 2, 1:
        if narrow < side and len(best.clusters.centres) == 1:
            found = those_apart(level_cells(picture, matrix, narrow, places), count)
            best = Finding(found, None) if len(found.centres) > 1 else best
    for guess in _guesses(picture, matrix, side, places) if _leaves_structure(best.clusters) else ():
        first = groupings(guess.off_cells(cells), count or MOST_GUESSED)
        shading, found = refined(cells, max(first[1:], key=lambda each: each.separation))
        if len(found.centres) != count:
            shading, found = refined(cells, those_apart(found.cells, count))
        if (
            len(found.centres) > 1
            and shading.could_be_light(cells)
            and _merit(found) > _merit(best.clusters, UNEVEN_GAIN)
        ):
            best = Finding(found, shading)
    if count is None and _leaves_structure(best.clusters):
        more = Finding(those_apart(cells, MOST_REGIONS), None)
        best = more if len(more.clusters.centres) > MOST_GUESSED else best
    return best._replace(clusters=completed(best.clusters, count))


def light_for(picture: Picture, levels: Levels, places: Sequence[HostArray]) -> Shading | None:
    """The light on another image of regions with these levels."""
    side, picture = cell_side(picture, levels.noise), without_fade(picture, levels.fade)
    cells, fits = level_cells(picture, levels.whitening, side, places), []
    if len(cells.values) < CELLS_FOR_LIGHT:
        return None
    guesses = _guesses(picture, levels.whitening, side, places)
    for start in cells, *(guess.off_cells(cells) for guess in guesses):
        # A guess leaves the light's mean open. The commonest group may be any of the levels.
        own = groupings(start, len(levels))[-1]
        shifts = sorted(levels.means - own.centres[np.bincount(own.owners).argmax()], key=np.linalg.norm)
        least, *others = (Clusters(start.mapped(start.both + shift), levels.means) for shift in shifts)
        other = min(others, key=lambda each: each.misfit)
        fits.append(
            refined(cells, other if UNEVEN_GAIN * other.misfit < least.misfit else least, keeps_levels=True)
        )
    return min(fits, key=lambda fit: fit[1].misfit)[0]


def _guesses(
    picture: Picture, matrix: HostArray, side: int, places: Sequence[HostArray]
) -> Iterator[Shading]:
    """On cells so wide that the sample holds them all, since then the noise of their steps cancels."""
    side = max(2 * side, math.ceil(picture.mean_side / MOST_CELLS ** (1 / picture.dimensions)))
    return first_guesses(level_cells(picture, matrix, side, places))


def _leaves_structure(found: Clusters) -> bool:
    """Not if the groups are hardly wider than the noise between neighbours already."""
    noise = np.linalg.norm(found.cells.neighbours[-1] - found.cells.values, axis=1)[
        found.cells.is_flat
    ].mean()
    return len(found.cells.values) >= CELLS_FOR_LIGHT and found.misfit > noise * UNEVEN_GAIN / math.sqrt(2)


def _merit(found: Clusters, handicap: float = 1.0) -> tuple[int, float]:
    return len(found.centres) * found.are_apart, handicap * found.separation
