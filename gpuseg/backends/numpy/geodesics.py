"""The steps between neighbouring pixels, and distances along paths that pay for them."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..formulas import squared_steps
from ..protocol import HostArray, Label, TypicalSteps
from ..sampling import scattered
from .neighbours import Index, neighbour

_SLICES = {
    -1: (slice(1, None), slice(None, -1)),
    0: (slice(None), slice(None)),
    1: (slice(None, -1), slice(1, None)),
}
"""For a shift along an axis: the pixels that have a neighbour there, and those neighbours."""


def typical_steps(image: HostArray, labels: HostArray) -> HostArray:
    pixels, here = image.reshape(len(image), -1), scattered(labels.shape)
    here = here[labels.take(here) != Label.IGNORED]
    there = np.stack([neighbour(here, labels, axis) for axis in range(labels.ndim)])
    squares = np.sort(np.square(pixels[:, there] - pixels[:, None, here]).sum(0)[there != here])
    squares = squares if len(squares) else np.zeros(1)
    steps = np.sqrt(squares)
    typical = TypicalSteps(steps[3 * len(steps) // 4], max(steps.mean(), 1e-6), max(squares.mean(), 1e-12))
    return np.array(typical, np.float32)


def edge_shares(image: HostArray, labels: HostArray, typical: HostArray, least: float) -> HostArray:
    return least + (1 - least) * np.exp(
        squared_steps(np, image, labels) / -TypicalSteps(*typical).mean_square
    )


def geodesic_sweeps(
    sources: HostArray,
    image: HostArray,
    labels: HostArray,
    spacing: Sequence[float],
    typical: HostArray,
    toll: float,
    rounds: int,
) -> HostArray:
    distance, (slack, mean_step, _) = sources.copy(), typical.tolist()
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
            moves.append(
                (planes[to], planes[origin], np.maximum(step - slack, 0) + toll * mean_step * length)
            )
        for plane in range(len(planes) - 1):
            for to_planes, from_planes, costs in moves:
                np.minimum(to_planes[plane], from_planes[plane] + costs[plane], out=to_planes[plane])
    return distance
