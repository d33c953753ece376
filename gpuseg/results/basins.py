"""Cutting a mask along every neck, however slight. `necks.py` then says which cuts stand."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..image.picture import Picture
from ..statistics.bodies import Pieces
from ..statistics.excerpts import blurred
from ..statistics.rims import RIM

LIFT, BRIGHTEST = 2.0, 1.5
"""A pixel as bright as the mean object counts as 2 pixels deeper, and at most 1.5 times that.

So a dark seam shows a neck that is too fine for the grid, and no texture can part a large object.
"""
RARE_DENT, LEAST_DENT = 7, 0.1
"""A gap is 7 times as deep as the mean dent, so that texture makes none, and a share of the contrast."""
ROOM_FOR_A_BASIN = {2: 8, 3: 16}


class Landscape(NamedTuple):
    """On the host: each basin's summit, and the passes between basins. Lengths are in the finest pixels."""

    spacing: tuple[float, ...]
    places: HostArray
    depths: HostArray
    """How far each summit is from the outside."""
    peaks: HostArray
    neighbours: HostArray
    """``(2, passes)``: the indices of the basins on either side."""
    passes: HostArray


def find_basins(picture: Picture, mask: Array) -> tuple[Pieces, Landscape]:
    backend, spacing = picture.backend, picture.spacing
    inside, outside = _sums(picture, mask)
    lift = _lift(picture, inside, outside)
    distances = backend.signed_distance(_without_gaps(picture, mask, lift), spacing, outside=False)
    cores = _sums(picture, distances < -RIM)[0]
    if _are_hollow(cores, inside, outside):  # A seam then looks like their rims, and not like the ground.
        lift = _lift(picture, cores, inside - cores)
        distances = backend.signed_distance(mask, spacing, outside=False)
    # With no outside the distance is infinite.
    backend.xp.maximum(distances, -math.hypot(*np.multiply(mask.shape, spacing)), out=distances)
    lift -= distances
    relief = blurred(picture, lift)
    basins = Pieces.numbered(backend, *backend.climb(relief, mask, spacing))

    summits = basins.roots, distances.take(basins.roots), relief.take(basins.roots)
    roots, depths, peaks = backend.to_host(backend.xp.stack(summits))
    places = np.column_stack(np.unravel_index(roots.astype(np.int64), mask.shape)) * spacing
    return basins, Landscape(spacing, places, -depths, peaks, *_passes(backend, basins, relief))


def _sums(picture: Picture, mask: Array) -> HostArray:
    """Inside and outside: the count of pixels, and then the sum of each channel."""
    if picture.is_constant:  # It has no channel.
        return np.zeros((2, 1))
    return picture.backend.to_host(picture.backend.moments(picture.image, mask, picture.labels))[:, 0]


def _mean(sums: HostArray) -> HostArray:
    return np.asarray(sums[1:] / max(sums[0], 1))


def _are_hollow(cores: HostArray, inside: HostArray, outside: HostArray) -> bool:
    """Whether it is mostly the objects' rims that stand out, as in bright field."""
    core, rim = (_mean(each) - _mean(outside) for each in (cores, inside - cores))
    return bool(cores[0] > 0 and 2 * core @ rim < rim @ rim)


def _lift(picture: Picture, high: HostArray, low: HostArray) -> Array:
    """From the `_sums` of two sides. It fades as their means come to differ by less than the noise."""
    backend, gap = picture.backend, _mean(high) - _mean(low)
    if picture.is_constant:
        return backend.xp.zeros(picture.shape, "float32")
    slope = LIFT * gap / (gap @ gap + picture.image_sample.steps.median**2 + 1e-12)
    lift = backend.mix(picture.image, slope[None], -slope[None] @ _mean(low))[0]
    return lift.clip(0, LIFT * BRIGHTEST, out=lift)


def _without_gaps(picture: Picture, mask: Array, lift: Array) -> Array:
    """Three objects that touch leave a gap that is too small for the mask, and shows only as a dark dent."""
    backend, fine = picture.backend, blurred(picture, lift)
    dents = blurred(picture, blurred(picture, fine))
    dents -= fine
    count, total = backend.to_host(backend.moments(dents[None], mask & (dents > 0), picture.labels))[0, 0]
    return mask & (dents <= float(max(RARE_DENT * total / max(count, 1), LEAST_DENT * LIFT)))


def _passes(backend: Backend, basins: Pieces, relief: Array) -> tuple[HostArray, HostArray]:
    room = 1 << (ROOM_FOR_A_BASIN[relief.ndim] * len(basins.roots)).bit_length()
    while (table := backend.to_host(backend.passes(basins.numbers, relief, room)))[0, 0] < 0:
        room *= 2
    pairs, bits = table[:, table[0] > 0]
    return np.stack(np.divmod(pairs, 1 << 32)) - 1, bits.astype(np.int32).view(np.float32)
