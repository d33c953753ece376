"""Quadratics on a lattice, fitted to its levels or to its slopes."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from ..image.summaries import middle

ROUNDS = 3
BIWEIGHT = 6
"""In median misfits: the usual width of Tukey's biweight. What lies farther off is not the ground."""


class _Terms(NamedTuple):
    """Those of a quadratic that do not vanish at some points."""

    values: HostArray
    """A row for each, and a column for each point."""
    rows: HostArray
    """Their places among all terms."""

    def combined(self, weights: HostArray) -> HostArray:
        return np.einsum("i,ij", weights[self.rows], self.values)


def quadratic_through(levels: HostArray, trust: HostArray, along: HostArray | None = None) -> HostArray:
    """By weighted least squares. It is one of the place, plus one of the values `along`, which must vary."""
    terms = _level_terms(levels.shape)
    if along is not None:
        scaled = (2 * (along - along.mean()) / np.ptp(along)).ravel()
        values = np.vstack([terms.values, scaled, scaled**2], dtype=np.float32)
        terms = _Terms(values, np.arange(len(values)))
    weights = _least_squares(len(terms.rows), [terms], [levels.ravel().astype(np.float32)], [trust.ravel()])
    return terms.combined(weights).reshape(levels.shape)


def quadratic_trend(levels: HostArray) -> HostArray:
    """One with the slopes of most of the lattice. Either side may be the ground."""
    slopes, steps = _known_steps(levels)
    terms = _level_terms(levels.shape)
    weights = np.zeros(len(terms.values), np.float32)
    for _ in range(ROUNDS if sum(map(len, steps)) > 10 * len(weights) else 0):
        # Tukey's biweight leaves out the steps across edges. Those of light along one axis must stay.
        misfits = [np.abs(along - each.combined(weights)) for each, along in zip(slopes, steps, strict=True)]
        usual, pooled = max(middle(each[::7]) for each in misfits), middle(np.concatenate(misfits)[::7])
        width = max(BIWEIGHT * pooled, 2 * usual) + 1e-9
        trust = [np.square(1 - np.square(np.minimum(each / width, 1))) for each in misfits]
        weights = _least_squares(len(weights), slopes, steps, trust)
    fitted = terms.combined(weights).reshape(levels.shape).astype(float)
    # In a crowd most steps cross an edge, and give slopes by chance. Only those scatter the ground.
    return fitted * (_tightest(levels - fitted) < 2 * _tightest(levels))


def _known_steps(levels: HostArray) -> tuple[list[_Terms], list[HostArray]]:
    """Along each axis that has any: the terms' steps between neighbours, and the levels'."""
    slopes, steps = [], []
    for axis, terms in enumerate(_slope_terms(levels.shape)):
        along = np.diff(levels, axis=axis).ravel().astype(np.float32)
        if not (known := ~np.isnan(along)).all():
            terms, along = terms._replace(values=terms.values.compress(known, axis=1)), along[known]
        if len(along):
            slopes.append(terms)
            steps.append(along)
    return slopes, steps


def _tightest(levels: HostArray) -> float:
    """The least range that holds half of them."""
    ranked = np.sort(levels[~np.isnan(levels)].astype(np.float32))
    return float((ranked[len(ranked) // 2 :] - ranked[: len(ranked) - len(ranked) // 2]).min(initial=np.inf))


def _least_squares(
    count: int, terms: Sequence[_Terms], targets: Sequence[HostArray], trust: Sequence[HostArray]
) -> HostArray:
    """Over several sets of points. Damped, so that what the trusted ones leave open stays near zero."""
    normal, right = np.zeros((count, count)), np.zeros(count)
    for (values, rows), wanted, weight in zip(terms, targets, trust, strict=True):
        weighted = values * weight
        # A matrix product would wake BLAS's threads, which then spin on the cores that the kernels need.
        normal[rows[:, None], rows] += np.vecdot(weighted[:, None], values)
        right[rows] += np.vecdot(weighted, wanted)
    normal.flat[:: count + 1] += 1e-4 * normal.diagonal() + 1e-6
    return np.linalg.solve(normal, right).astype(np.float32)


@lru_cache(8)
def _level_terms(shape: tuple[int, ...]) -> _Terms:
    axes = np.ix_(*(np.linspace(-1, 1, size) * (size > 1) for size in shape))
    pairs = itertools.combinations_with_replacement([np.ones(1), *axes], 2)
    terms = [np.broadcast_to(first * second, shape) for first, second in pairs]
    values = np.array(terms, np.float32).reshape(len(terms), -1)
    return _Terms(values, np.arange(len(values)))


@lru_cache(8)
def _slope_terms(shape: tuple[int, ...]) -> list[_Terms]:
    """For each axis."""
    values, rows = _level_terms(shape)
    along = (np.diff(values.reshape(-1, *shape), axis=1 + axis) for axis in range(len(shape)))
    slopes = (each.reshape(len(values), -1) for each in along)
    return [_Terms(each[each.any(1)], rows[each.any(1)]) for each in slopes]
