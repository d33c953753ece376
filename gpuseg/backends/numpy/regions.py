"""Choosing among more than two regions."""

from collections.abc import Sequence

import numpy as np

from ..protocol import HostArray, Label, Rims
from .neighbours import face_pairs


def price_levels(costs: HostArray, scales: HostArray, rims: Rims | None) -> HostArray:
    nearest = costs.argmin(0)
    costs -= costs.min(0)
    for cost, row in zip(costs, scales.astype(np.float32), strict=True):
        cost *= row.take(nearest)
    if rims:
        steepness = np.sqrt(np.square(rims.slopes).sum(0))
        low, high = rims.values - steepness, rims.values + steepness
        for cost, (floor, a, ceiling, b, toll) in zip(costs, rims.tolls.astype(np.float32), strict=True):
            cost += toll * np.minimum(a * (floor - low), b * (high - ceiling)).clip(0, 1)
    return costs


def rivals(costs: HostArray, regions: HostArray, labels: HostArray, margin: float) -> HostArray:
    bars = np.where(regions < len(costs), _cost_of(costs, regions) + np.float32(margin), np.inf)
    found, least, counted = regions.copy(), np.full_like(bars, np.inf), labels != Label.IGNORED
    for region, cost in enumerate(costs):
        votes = ((regions == region) & counted).astype(np.uint8)
        for _, before, after in face_pairs(regions.ndim):
            along = votes.copy()
            votes[before] += along[after]
            votes[after] += along[before]
        score = cost - votes
        wins = (regions != region) & ((votes > 0) | (cost < bars)) & (score < least)
        found[wins], least[wins] = region, score[wins]
    return found


def fusion(
    costs: HostArray, regions: HostArray, rivals: HostArray, labels: HostArray, weights: Sequence[float]
) -> tuple[HostArray, HostArray, HostArray, HostArray]:
    low, high, counted = np.minimum(regions, rivals), np.maximum(regions, rivals), labels != Label.IGNORED
    held, force = regions != low, _cost_of(costs, high) - _cost_of(costs, low)
    shares = np.stack([(low != high).astype(np.float32)] * regions.ndim)
    for axis, before, after in face_pairs(regions.ndim):
        crossed = _differ(low[before], high[after]) + _differ(high[before], low[after])
        halves = (crossed - _differ(low[before], low[after]) - _differ(high[before], high[after])).clip(0)
        shares[axis][before] = halves / np.float32(2)
        for own, other in (before, after), (after, before):
            change = _differ(high[own], regions[other]) - _differ(low[own], regions[other])
            rest = 2 * change + halves * (2 * held[other].view(np.int8) - 1)
            force[own] += np.float32(weights[axis] / 2) * (rest * counted[other])
    return force, shares, np.where((low == high) & counted, np.uint8(Label.BACKGROUND), labels), held


def _cost_of(costs: HostArray, regions: HostArray) -> HostArray:
    return np.take_along_axis(costs, regions.clip(max=len(costs) - 1)[None], 0)[0]


def _differ(first: HostArray, second: HostArray) -> HostArray:
    return (first != second).view(np.int8)
