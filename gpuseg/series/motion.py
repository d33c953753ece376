"""How far a mask has moved as a whole."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..backends.protocol import Array, Backend
from ..image.hints import Window, bounds
from ..image.pixels import Pixels

OBJECT_CELLS, FIELD_CELLS = 1 << 12, 1 << 18
"""Masks are compared on the host, on grids of about these sizes."""
REACH = 0.6
"""Of an object's width: how far it is expected to move between frames."""
LEAST_REACH = 8
"""In pixels."""
DRIFT_REACH = 0.3
"""Of the field's side."""
FARTHEST = 3
"""In reaches."""
LEAST_OVERLAP = 1 / 3
"""Less may be only the rim of a neighbour that has moved."""
DRIFT_GAIN = 1.5
"""The whole field has moved if a shift makes its overlap this much greater."""


def drift_of(pixels: Pixels, before: Array, after: Array) -> list[int]:
    """The shift of everything in the field, as when the stage is knocked."""
    shift = _best_shift(pixels, before, after, DRIFT_REACH * pixels.mean_side, DRIFT_GAIN, FIELD_CELLS)
    if not any(shift):
        return shift
    # Some shift lays any one object on another.
    moved = shifted(before, shift, pixels.backend.xp)
    return (
        shift
        if 2 * int((moved & after).sum()) > int(moved.sum()) > int(before.sum()) / 2
        else [0] * len(shift)
    )


def moved_onto(pixels: Pixels, mask: Array, found: Array, gain: float = 1.0) -> Array:
    """An object's last mask, shifted onto what is `found` now, if that overlaps `gain` times as much."""
    backend, xp, area = pixels.backend, pixels.backend.xp, int(mask.sum())
    if gain * int((mask & found).sum()) >= area:
        return mask
    reach = reach_of(area, pixels.spacing)
    window = around(backend, mask, FARTHEST * reach, pixels.spacing)
    near = Pixels(backend, xp.ascontiguousarray(pixels.labels[window]), pixels.spacing, pixels.complete)
    shift = _best_shift(near, mask[window], found[window], reach, gain, OBJECT_CELLS)
    moved = shifted(mask, shift, xp) & pixels.counted
    return moved if int((moved & found).sum()) > LEAST_OVERLAP * area else mask


def reach_of(area: int, spacing: Sequence[float]) -> float:
    return max(REACH * (area * math.prod(spacing)) ** (1 / len(spacing)), LEAST_REACH)


def around(backend: Backend, mask: Array, distance: float, spacing: Sequence[float]) -> Window:
    """The box that reaches so far beyond a mask that is not empty."""
    margins = [math.ceil(distance / step) for step in spacing]
    return tuple(
        slice(max(side.start - margin, 0), min(side.stop + margin, size))
        for side, margin, size in zip(bounds(backend, mask), margins, mask.shape, strict=True)
    )


def shifted(layer: Array, shift: Sequence[int], xp: Any = np) -> Array:
    """With zeros where nothing arrives."""
    if not any(shift):
        return layer
    moved = xp.zeros_like(layer)
    moved[_arrival(shift, 1)] = layer[_arrival(shift, -1)]
    return moved


def _arrival(shift: Sequence[int], sign: int) -> Window:
    return tuple(slice(sign * step, None) if sign * step >= 0 else slice(sign * step) for step in shift)


def _best_shift(
    pixels: Pixels, before: Array, after: Array, reach: float, gain: float, cells: int
) -> list[int]:
    """An overlap counts for less at a distance, by a Gaussian of deviation `reach`."""
    from scipy.signal import fftconvolve

    still, needed = [0] * before.ndim, gain * int((before & after).sum())
    if needed >= min(int(before.sum()), int(after.sum())):
        return still
    factors = pixels.factors(math.ceil(pixels.mean_side / cells ** (1 / pixels.dimensions)))
    stack = pixels.backend.xp.stack([before, after]).astype("float32")
    first, second = pixels.backend.to_host(pixels.backend.pool(stack, pixels.labels, factors))
    overlaps = fftconvolve(second, np.flip(first)) * math.prod(factors)
    shifts = [np.arange(1 - size, size) * factor for size, factor in zip(first.shape, factors, strict=True)]
    squares = sum(
        (along * step / reach) ** 2 for along, step in zip(np.ix_(*shifts), pixels.spacing, strict=True)
    )
    best = np.unravel_index(
        np.where(squares < FARTHEST**2, overlaps * np.exp(-squares / 2), 0).argmax(), overlaps.shape
    )
    if overlaps[best] <= max(needed, 0.5):  # Under half a pixel is the transform's rounding.
        return still
    return [int(along[index]) for along, index in zip(shifts, best, strict=True)]
