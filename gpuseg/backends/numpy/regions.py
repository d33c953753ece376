"""Choosing among more than two regions."""

from collections.abc import Sequence

import numpy as np

from ..protocol import HostArray, Label
from .neighbours import face_pairs


def cheapest(costs: HostArray) -> HostArray:
    return costs.argmin(0).astype(np.uint8)


def expansion(
    costs: HostArray, regions: HostArray, labels: HostArray, region: int, weights: Sequence[float]
) -> tuple[HostArray, HostArray, HostArray, HostArray]:
    counted = labels != Label.IGNORED
    held = (regions == region) & counted
    force = costs[region] - np.take_along_axis(costs, regions[None], 0)[0]
    shares, others = np.ones((regions.ndim, *regions.shape), np.float32), counted & ~held
    for axis, before, after in face_pairs(regions.ndim):
        halves = np.float32(0.5) * ((regions[before] != regions[after]) & others[before] & others[after])
        shares[axis][before] -= halves
        for side in before, after:
            force[side] -= weights[axis] * halves
    return force, shares, np.where(held, np.uint8(Label.OBJECT), labels), held
