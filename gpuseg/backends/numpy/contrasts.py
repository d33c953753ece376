"""Contrast against the light, and its edges."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..protocol import (
    CREST_FADE,
    LEAST_GROUND,
    LEAST_PEAK_WEIGHT,
    MOST_TERM,
    OCTAVE_BINS,
    OCTAVES,
    PROFILE_UNIT,
    Evenness,
    HostArray,
    Label,
)
from .blocks import slabs
from .grids import cell_sums, repeat_cells
from .neighbours import face_pairs
from .octaves import float_bins
from .solvers import sign_step


def _boxes(values: HostArray, labels: HostArray) -> Iterator[tuple[slice, dict[tuple[int, ...], HostArray]]]:
    """For each slab: its rows, and the values at each offset from it, which are NaN where none counts."""
    padded = np.pad(values, 1, constant_values=np.nan)
    padded[(slice(1, -1),) * values.ndim][labels == Label.IGNORED] = np.nan
    offsets = [offset for offset in itertools.product((-1, 0, 1), repeat=values.ndim) if any(offset)]
    for rows, _ in slabs(values.shape):
        spans = [(rows.start, rows.stop), *((0, size) for size in values.shape[1:])]
        yield (
            rows,
            {
                offset: padded[
                    tuple(slice(1 + by + a, 1 + by + b) for by, (a, b) in zip(offset, spans, strict=True))
                ]
                for offset in offsets
            },
        )


def despike(values: HostArray, labels: HostArray) -> HostArray:
    calm = np.empty_like(values)
    for rows, box in _boxes(values, labels):
        greatest, high, least, low = (np.full_like(values[rows], sign * np.inf) for sign in (-1, -1, 1, 1))
        for other in box.values():
            np.fmax(high, np.minimum(greatest, other), out=high)
            np.fmax(greatest, other, out=greatest)
            np.fmin(low, np.maximum(least, other), out=low)
            np.fmin(least, other, out=least)
        calm[rows] = np.minimum(np.maximum(values[rows], np.minimum(low, high)), np.maximum(low, high))
    return calm


def blur(values: HostArray, labels: HostArray, beside: Sequence[float]) -> HostArray:
    smooth = values.copy()
    for rows, box in _boxes(values, labels):
        for offset, other in box.items():
            weight = math.prod(side if by else 1 - 2 * side for by, side in zip(offset, beside, strict=True))
            pull = np.float32(weight) * (other - values[rows])
            pull[np.isnan(pull)] = 0
            smooth[rows] += pull
    return smooth


def flatten(values: HostArray, gain: float, lattice: HostArray, places: Sequence[HostArray]) -> HostArray:
    light = lattice.astype(np.float32)
    for axis in reversed(range(values.ndim)):
        last = light.shape[axis] - 1
        before = places[axis].astype(int).clip(0, max(last - 1, 0))
        rise, light = light.take(np.minimum(before + 1, last), axis), light.take(before, axis)
        rise -= light
        rise *= (places[axis] - before).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1 - axis))
        light += rise
    return np.subtract(np.float32(gain) * values, light, out=light)


def peak_sums(
    values: HostArray, smooth: HostArray, labels: HostArray, factors: Sequence[int], usual: float
) -> HostArray:
    counted = labels != Label.IGNORED
    votes = cell_sums(counted * ((smooth < np.float32(usual)) - np.float32(LEAST_GROUND)), factors)
    weight = np.square(np.maximum(smooth, 0))
    weight *= counted
    return np.stack([cell_sums(weight, factors), cell_sums(weight * values, factors), votes])


def peak_threshold(
    sums: HostArray,
    values: HostArray | None,
    shape: Sequence[int],
    factors: Sequence[int],
    share: float,
    floor: float,
    usual: float,
    labels: HostArray | None = None,
) -> HostArray:
    cells = np.float32(share) * sums[1] / np.maximum(sums[0], LEAST_PEAK_WEIGHT)
    np.minimum(cells, np.float32(usual), out=cells, where=sums[2] < 0)
    np.maximum(cells, np.float32(floor), out=cells)
    thresholds = np.ascontiguousarray(repeat_cells(cells, factors, shape))
    if values is not None:
        thresholds -= values
    return thresholds if labels is None else sign_step(thresholds, None, labels)


def edges(
    values: HostArray,
    labels: HostArray,
    spacing: Sequence[float],
    noise: Sequence[float],
    evenness: Evenness | None,
) -> HostArray:
    counted, differences = labels != Label.IGNORED, np.zeros((values.ndim, *values.shape), np.float32)
    for axis, before, after in face_pairs(values.ndim):
        half_step = (values[after] - values[before]) / 2 * (counted[before] & counted[after])
        differences[axis][before] = half_step
        differences[axis][after] += half_step
    per_axis = (-1, *[1] * values.ndim)
    gain = 1 - 1 / np.maximum(
        np.square(differences / np.array(noise, np.float32).reshape(per_axis)).sum(0), 1
    )
    if evenness is not None:
        gain *= np.clip(1 + values / np.float32(evenness.depth), 0, 1)
        climbed = values / np.float32(evenness.crest) / np.maximum(evenness.heights, LEAST_PEAK_WEIGHT)
        gain *= np.clip((1 - climbed) / CREST_FADE, 0, 1)
        gain /= np.sqrt(1 + np.square(evenness.heights / np.float32(evenness.knee)))
    return differences * gain / np.array(spacing, np.float32).reshape(per_axis)


def edge_profile(
    values: HostArray,
    thresholds: HostArray | None,
    edges: HostArray,
    labels: HostArray,
    weights: Sequence[float],
) -> HostArray:
    levels = values if thresholds is None else np.where(values > thresholds, values, np.float32(0))
    counted, (inflow, faces) = labels != Label.IGNORED, np.zeros((2, *values.shape), np.float32)
    for axis, before, after in face_pairs(values.ndim):
        weight = np.float32(weights[axis]) * (counted[before] & counted[after])
        across = weight / 2 * (edges[axis][before] + edges[axis][after])
        for total, step in (inflow, across), (faces, weight * np.sign(levels[after] - levels[before])):
            total[after] += step
            total[before] -= step
    bins = float_bins(levels[counted])
    terms = (np.clip(term[counted], -MOST_TERM, MOST_TERM) for term in (inflow, faces))
    sums = [np.bincount(bins, term, 2 * OCTAVES * OCTAVE_BINS) for term in (*terms, None)]
    return (PROFILE_UNIT * np.array(sums, float)).astype(np.int64)
