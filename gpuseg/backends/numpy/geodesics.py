"""Distances along paths that pay for the edges that they cross."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..protocol import HostArray, Label
from .neighbours import Index

_SLICES = {
    -1: (slice(1, None), slice(None, -1)),
    0: (slice(None), slice(None)),
    1: (slice(None, -1), slice(1, None)),
}
"""For a shift along an axis: the pixels that have a neighbour there, and those neighbours."""


def geodesic_sweeps(
    distance: HostArray,
    image: HostArray,
    labels: HostArray,
    spacing: Sequence[float],
    slack: float,
    toll: float,
    rounds: int,
) -> HostArray:
    distance = distance.copy()
    counted = labels != Label.IGNORED
    for _, axis, direction in itertools.product(range(rounds), range(distance.ndim), (1, -1)):
        planes, seen = (np.moveaxis(array, axis, 0)[::direction] for array in (distance, counted))
        pixels = np.moveaxis(image, 1 + axis, 1)[:, ::direction]
        sideways = [step for other, step in enumerate(spacing) if other != axis]
        moves = []
        for shift in itertools.product(_SLICES, repeat=len(sideways)):
            here, there = zip(*(_SLICES[offset] for offset in shift), strict=True)
            to: Index = (..., slice(1, None), *here)
            origin: Index = (..., slice(None, -1), *there)
            step = np.sqrt(np.square(pixels[to] - pixels[origin]).sum(0)) * (seen[to] & seen[origin])
            length = math.hypot(spacing[axis], *np.multiply(shift, sideways))
            moves.append((planes[to], planes[origin], np.maximum(step - slack, 0) + toll * length))
        for plane in range(len(planes) - 1):
            for to_planes, from_planes, costs in moves:
                np.minimum(to_planes[plane], from_planes[plane] + costs[plane], out=to_planes[plane])
    return distance
