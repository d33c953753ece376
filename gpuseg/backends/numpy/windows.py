"""Forces from statistics gathered in a window around each cell."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..protocol import HostArray, Label, cell_shape
from .blocks import slabs
from .gaussians import fit_gaussians, log_likelihood
from .grids import cell_sums, repeat_cells

LEAST_COUNT = 1e-6


def _terms(channels: int, order: int) -> list[tuple[int, int]]:
    """Entries of the upper triangle of `moments`, row by row: all of them, or the first row alone."""
    pairs = list(itertools.combinations_with_replacement(range(1 + channels), 2))
    return pairs if order == 2 else pairs[: 1 + channels]


def side_sums(
    image: HostArray, mask: HostArray, labels: HostArray, factors: Sequence[int], order: int
) -> HostArray:
    terms = _terms(len(image), order)
    sums = np.empty((2, len(terms), *cell_shape(mask.shape, factors)), np.float32)
    for rows, cells in slabs(mask.shape, factors[0]):
        counted = labels[rows] != Label.IGNORED
        sides = np.array([mask[rows] & counted, ~mask[rows] & counted], np.float32)
        members = [sides, *(channel[rows] * sides for channel in image)]
        products = [members[j] if i == 0 else members[i] * members[j] for i, j in terms]
        sums[:, :, cells] = np.stack([cell_sums(product, factors) for product in products], axis=1)
    return sums.reshape(-1, *sums.shape[2:])


def _window_shares(sums: HostArray) -> HostArray:
    """``(side, term, *cells)``, divided by the pixels in each window."""
    sides = sums.reshape(2, -1, *sums.shape[1:])
    return sides / np.maximum(sides[0, 0] + sides[1, 0], LEAST_COUNT)


def _contrast(moments: HostArray) -> HostArray:
    inside, outside = moments[:, 0, 1:] / np.maximum(moments[:, 0, :1], 1)
    return np.asarray(inside - outside, np.float32)


def local_mean_force(
    image: HostArray,
    sums: HostArray,
    moments: HostArray,
    factors: Sequence[int],
    shrinkage: float,
    threshold: float,
) -> HostArray:
    contrast = _contrast(moments)
    gap = max(float(np.linalg.norm(contrast)), LEAST_COUNT)
    direction = contrast / gap
    shares = _window_shares(sums)
    (share_in, share_out), (sum_in, sum_out) = (
        shares[:, 0],
        np.einsum("c,sc...->s...", direction, shares[:, 1:]),
    )
    # A side that is scarce in the window is taken to lie the usual gap from the other.
    background = sum_in + sum_out - gap * share_in
    mean_in = (sum_in + shrinkage * (background + gap)) / (share_in + shrinkage)
    mean_out = (sum_out + shrinkage * background) / (share_out + shrinkage)
    slope = 1 / np.maximum(mean_in - mean_out, gap / 2)

    force = np.empty(image.shape[1:], np.float32)
    for rows, cells in slabs(force.shape, factors[0]):
        part = np.einsum("c,c...->...", -direction, image[:, rows], out=force[rows])
        part += repeat_cells(mean_out[cells], factors, part.shape)
        part *= repeat_cells(slope[cells], factors, part.shape)
        part += threshold
    return force


def local_log_ratio(
    image: HostArray,
    sums: HostArray,
    moments: HostArray,
    factors: Sequence[int],
    shrinkage: float,
    ridge: float,
) -> HostArray:
    channels, shape = len(image), image.shape[1:]
    shares = np.moveaxis(_window_shares(sums), (0, 1), (-2, -1))
    local = np.empty((*shares.shape[:-1], 1 + channels, 1 + channels))
    for term, (i, j) in enumerate(_terms(channels, 2)):
        local[..., i, j] = local[..., j, i] = shares[..., term]
    local += shrinkage * moments / np.maximum(moments[:, :1, :1], 1)
    local /= np.maximum(local[..., :1, :1], LEAST_COUNT)
    gaussians = fit_gaussians(local, ridge, means_only=False).astype(np.float32)
    # Where the sides have traded brightness the window has locked on to a wrong patch.
    upright = (gaussians[..., 0, :channels] - gaussians[..., 1, :channels]) @ _contrast(moments) > 0

    inside, outside = (
        log_likelihood(image, repeat_cells(side, factors, shape))
        for side in np.moveaxis(gaussians, (-2, -1), (0, 1))
    )
    return (outside - inside) * repeat_cells(upright, factors, shape)
