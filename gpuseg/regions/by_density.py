"""Regions that differ in distribution: blocks, grouped by their histograms' Bhattacharyya distance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture
from ..image.pixels import principal_axes
from ..statistics.excerpts import blurred
from ..statistics.features import fit_quantiser, quantised
from ..statistics.quantisers import Quantiser
from .cells import Cells
from .clusters import MOST_GUESSED, means_by
from .criteria import Densities, bhattacharyya_forces, priced

BINS = 32
SIDES = {2: (8, 16, 32), 3: (4, 8)}
MOST_BLOCKS, FEWEST_BLOCKS = 2048, 36
COARSEST = {"intensity": 4, "texture": 8}


@dataclass(frozen=True, eq=False)
class Blocks:
    features: str
    quantiser: Quantiser
    histograms: HostArray
    """``(n, bins)``, each summing to one."""
    cells: Cells
    """The principal components of their roots, among which distances are those of Hellinger."""
    moments: HostArray
    """``(n, channels + 2)``: means of the channels, and of their summed squares before and after a blur."""
    dimensions: int

    def densities(self, owners: HostArray, otherwise: HostArray) -> HostArray:
        """Given the regions of the flat blocks."""
        return means_by(owners, self.histograms[self.cells.is_flat], otherwise)

    def levels(self, owners: HostArray, count: int) -> tuple[HostArray, HostArray, HostArray]:
        """Each region's mean, and its deviation within blocks before and after a blur."""
        means, squares = np.split(self.moments[self.cells.is_flat], [-2], 1)
        terms = np.hstack([means, squares - np.square(means).sum(1, keepdims=True)])
        sums = means_by(owners, terms, np.zeros((count, terms.shape[1])))
        deviations = np.sqrt(sums[:, -2:].clip(0))
        return sums[:, :-2], deviations[:, 0], deviations[:, 1]

    def criterion(self, owners: HostArray, densities: HostArray) -> Densities:
        flat, forces = self.histograms[self.cells.is_flat], bhattacharyya_forces(densities)
        tables = priced(forces, flat, owners, math.prod(self.cells.factors), self.dimensions)
        return Densities(self.features, self.quantiser, tables, COARSEST[self.features])


def blocks_of(picture: Picture, features: str, places: Sequence[HostArray]) -> Iterator[Blocks]:
    """From small to large."""
    backend, xp, image = picture.backend, picture.backend.xp, picture.image
    smooth = xp.stack([blurred(picture, blurred(picture, channel)) for channel in image])
    terms = xp.concatenate([image, *(xp.square(each).sum(0)[None] for each in (image, smooth))])
    quantiser = fit_quantiser(picture, features, BINS)
    bins = quantised(picture, features, quantiser)
    for side in SIDES[picture.dimensions]:
        factors = picture.factors(side)
        counts = backend.block_histograms(bins, picture.labels, factors, quantiser.count)
        means = backend.pool(terms, picture.labels, factors)
        cells = Cells.sampled(picture, xp.concatenate([counts, means]), factors, MOST_BLOCKS, places)
        if len(cells.values) < FEWEST_BLOCKS:
            return
        # The filters see the image mirrored beyond its border, which turns slanted stripes.
        if features == "texture":
            cells = cells.within_border()
        counts, moments = np.split(cells.both, [quantiser.count], 2)
        shares = counts / counts.sum(2, keepdims=True)
        roots = np.sqrt(shares)
        variances, axes = principal_axes(np.atleast_2d(np.cov(roots[0].T)))
        # The rest is noise, which would hide the boundaries between blocks.
        kept = axes[
            : np.count_nonzero(variances[:MOST_GUESSED] > 2 * np.median(variances[: MOST_GUESSED * 2])) or 1
        ]
        yield Blocks(
            features,
            quantiser,
            shares[0],
            cells.mapped(np.einsum("anb,kb->ank", roots, kept)),
            moments[0],
            picture.dimensions,
        )
