"""How far a mask has moved as a whole."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.pixels import Pixels

MOST_CELLS = 1 << 14
"""Masks are compared on the host, on a grid of about this size."""
REACH = 0.6
"""Of the object's width: how far it is expected to move between frames. Three times that is the most."""
LEAST_REACH = 8
"""In pixels."""
LEAST_OVERLAP = 1 / 3
"""Less may be only the rim of a neighbour that has moved."""
DRIFT_REACH = 0.3
"""Of the field's side."""
DRIFT_GAIN = 1.25
"""The whole field has moved if a shift makes its overlap this much greater."""


def move_of(pixels: Pixels, before: Array, after: Array, reach: float, gain: float = 1.0) -> list[int]:
    """The shift that best lays one mask on another, in pixels along each axis.

    An overlap counts for less at a distance, by a Gaussian of deviation `reach`, and must beat that of
    staying put by the factor `gain`.
    """
    from scipy.signal import fftconvolve

    factors = pixels.factors(math.ceil(pixels.mean_side / MOST_CELLS ** (1 / pixels.dimensions)))
    stack = pixels.backend.xp.stack([before, after]).astype("float32")
    first, second = pixels.backend.to_host(pixels.backend.pool(stack, pixels.labels, factors))
    overlaps = fftconvolve(second, np.flip(first))
    shifts = [np.arange(1 - size, size) * factor for size, factor in zip(first.shape, factors, strict=True)]
    squares = sum((along * step) ** 2 for along, step in zip(np.ix_(*shifts), pixels.spacing, strict=True))
    scores = np.where(squares < (3 * reach) ** 2, overlaps * np.exp(-0.5 * squares / reach**2), 0)
    best: Any = np.unravel_index(scores.argmax(), scores.shape)
    # Under half a pixel is the transform's rounding.
    if overlaps[best] <= gain * overlaps[tuple(size - 1 for size in first.shape)] + 0.5 / math.prod(factors):
        return [0] * len(shifts)
    return [int(along[index]) for along, index in zip(shifts, best, strict=True)]


def drift_of(pixels: Pixels, before: Array, after: Array) -> list[int]:
    """The shift of everything in the field, as when the stage is knocked."""
    return move_of(pixels, before, after, DRIFT_REACH * pixels.mean_side, DRIFT_GAIN)


def moved_onto(pixels: Pixels, mask: Array, found: Array) -> Array:
    """An object's last mask, shifted onto what is `found` now, if anything near by fits."""
    area = int(mask.sum())
    moved = shifted(mask, move_of(pixels, mask, found, reach_of(area, pixels.spacing)), pixels.backend.xp)
    return moved & pixels.counted if int((moved & found).sum()) > LEAST_OVERLAP * area else mask


def reach_of(area: int, spacing: tuple[float, ...]) -> float:
    return max(REACH * (area * math.prod(spacing)) ** (1 / len(spacing)), LEAST_REACH)


def shifted(layer: Array, shift: Sequence[int], xp: Any = np) -> Array | HostArray:
    """With zeros where nothing arrives."""
    if not any(shift):
        return layer
    moved = xp.zeros_like(layer)
    moved[_arrival(shift, 1)] = layer[_arrival(shift, -1)]
    return moved


def _arrival(shift: Sequence[int], sign: int) -> tuple[slice, ...]:
    return tuple(slice(sign * step, None) if sign * step >= 0 else slice(sign * step) for step in shift)
