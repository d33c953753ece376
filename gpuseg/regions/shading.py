"""Uneven light on many regions: a smooth offset and a smooth gain, which all of them share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .cells import Cells, terms_at
from .clusters import Clusters

LATTICE = 33
LEAST_GAIN, MOST_GAIN_RATIO = 0.1, 8
ROUNDS = 4
BIWEIGHT = 6
"""In median misfits: the usual width of Tukey's biweight."""
RIDGE = 1e-4
UNTHREADED_PRODUCTS = 1 << 17
"""For a larger product OpenBLAS may wake its threads, which then spin on the cores that kernels need."""


class Shading(NamedTuple):
    """A region of level ``m`` shows as ``offset + (1 + gain) m``. Both are polynomials in the place."""

    offset: HostArray
    """``(terms, channels)``."""
    gain: HostArray

    def fields(self, terms: HostArray) -> tuple[HostArray, HostArray]:
        """The offset, and one plus the gain, where the polynomials' `terms` are these."""
        gain = 1 + np.einsum("...t,t->...", terms, self.gain)
        return np.einsum("...t,tc->...c", terms, self.offset), np.maximum(gain, LEAST_GAIN)

    def could_be_light(self, cells: Cells) -> bool:
        """A gain that nears zero blows small things up into groups that lie far apart."""
        least, most = np.quantile(self.fields(cells.terms[0])[1], [0.02, 0.98])
        return bool(most < MOST_GAIN_RATIO * least)

    def off_cells(self, cells: Cells) -> Cells:
        offset, gain = self.fields(cells.terms)
        return cells.mapped((cells.both - offset) / gain[..., None])

    def off_image(self, backend: Backend, image: Array, places: Sequence[HostArray]) -> Array:
        lattice = np.stack(np.meshgrid(*[np.linspace(-1, 1, LATTICE)] * len(places), indexing="ij"), -1)
        offset, gain = self.fields(terms_at(lattice))
        indices = [(along + 1) * (LATTICE - 1) / 2 for along in places]
        evened = [backend.flatten(channel, 1, offset[..., at], indices) for at, channel in enumerate(image)]
        return backend.xp.stack(evened) / backend.flatten(image[0], 0, -gain, indices)

    @classmethod
    def explaining(cls, terms: HostArray, levels: HostArray, rests: HostArray) -> Self:
        """The robust fit of ``rests = terms @ offset + (terms @ gain) * levels``."""
        count, fitted = terms.shape[1], np.zeros(1)
        for _ in range(ROUNDS):
            misfits = np.linalg.norm(rests - fitted, axis=1)
            weights = np.square(1 - np.square(misfits / (BIWEIGHT * np.median(misfits) + 1e-9)).clip(0, 1))
            weighted = terms * weights[:, None]
            plain = _products(weighted, terms)
            crossed = [_products(weighted * level[:, None], terms) for level in levels.T]
            squared = _products(weighted * np.square(levels).sum(1)[:, None], terms)
            normal = np.block(
                [[np.kron(np.eye(len(crossed)), plain), np.vstack(crossed)], [*crossed, squared]]
            )
            sums = _products(np.column_stack([rests, (levels * rests).sum(1)]), weighted)
            normal += (RIDGE * np.trace(plain) / count + 1e-12) * np.eye(len(normal))
            *offset, gain = np.linalg.solve(normal, sums.ravel()).reshape(-1, count)
            fitted = (
                np.einsum("nt,ct->nc", terms, offset) + np.einsum("nt,t->n", terms, gain)[:, None] * levels
            )
        return cls(np.transpose(offset), gain)


def _products(first: HostArray, second: HostArray) -> HostArray:
    """``first.T @ second``, in pieces that leave the cores to the kernels."""
    rows = UNTHREADED_PRODUCTS // (first.shape[1] * second.shape[1])
    return np.sum([first[at : at + rows].T @ second[at : at + rows] for at in range(0, len(first), rows)], 0)


def first_guesses(cells: Cells) -> Iterator[Shading]:
    """From the slopes within regions, which suits wide ones; and from the mean, for a fine mixture."""
    terms, both = cells.terms, cells.both - cells.values.mean(0)
    slopes, steps = np.concatenate(terms[1:] - terms[0]), np.concatenate(both[1:] - both[0])
    yield Shading.explaining(slopes, np.concatenate(both[1:] + both[0]) / 2, steps)
    yield Shading.explaining(terms[0], 0 * both[0], both[0])


def refined(cells: Cells, found: Clusters, keeps_levels: bool = False) -> tuple[Shading, Clusters]:
    """Fit the light to groups that were found under a guess of it, and the groups to the light, in turn."""
    for _ in range(ROUNDS):
        flat, levels = found.cells.is_flat, found.centres[found.owners]
        shading = Shading.explaining(cells.terms[0, flat], levels, cells.values[flat] - levels)
        found = Clusters(shading.off_cells(cells), found.centres)
        found = found if keeps_levels else found.settled()
    return shading, found
