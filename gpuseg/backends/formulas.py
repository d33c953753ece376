"""Formulas that are written once, for any array module."""

import math
from collections.abc import Sequence
from typing import Any

from .protocol import Array, Label

FLAT = 1e-12
"""A squared gradient this small has no direction."""


def heaviside(xp: Any, phi: Array, epsilon: float) -> Array:
    t = (phi / float(epsilon)).clip(-1, 1)
    return xp.where(abs(t) < 1, (1 + t + xp.sin(math.pi * t) / math.pi) / 2, t > 0)


def delta(xp: Any, phi: Array, epsilon: float) -> Array:
    t = (phi / float(epsilon)).clip(-1, 1)
    return xp.where(abs(t) < 1, (1 + xp.cos(math.pi * t)) / float(2 * epsilon), 0)


def differences(xp: Any, phi: Array, spacing: Sequence[float]) -> Array:
    """Forward and backward derivatives along each axis; zero across the border."""
    both = xp.zeros((2, phi.ndim, *phi.shape), "float32")
    for axis, step in enumerate(spacing):
        before, after = _sides_of_faces(axis)
        both[0, axis][before] = both[1, axis][after] = (phi[after] - phi[before]) / float(step)
    return both


def squared_steps(xp: Any, stack: Array, labels: Array) -> Array:
    """A flux of the squared distances between neighbours, or zero where there is no open face."""
    steps, counted = xp.zeros((labels.ndim, *labels.shape), "float32"), labels != Label.IGNORED
    for axis in range(labels.ndim):
        before, after = _sides_of_faces(axis)
        squares = xp.square(stack[(slice(None), *after)] - stack[(slice(None), *before)]).sum(axis=0)
        xp.multiply(squares, counted[before] & counted[after], out=steps[axis][before])
    return steps


def curvature(xp: Any, phi: Array, faces: Array, spacing: Sequence[float]) -> Array:
    """The outflow of phi's unit normal times the flux `faces`: with ``1 / spacing``, the curvature."""
    forward, backward = differences(xp, phi, spacing)
    central, outflow = (forward + backward) / 2, xp.zeros_like(phi)
    for axis in range(phi.ndim):
        before, after = _sides_of_faces(axis)
        across = forward[axis][before]
        squared = xp.square(across) + FLAT
        for other in range(phi.ndim):
            if other != axis:
                squared += xp.square((central[other][before] + central[other][after]) / 2)
        flux = faces[axis][before] * across / xp.sqrt(squared)
        outflow[before] += flux
        outflow[after] -= flux
    return outflow


def _sides_of_faces(axis: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    earlier = (slice(None),) * axis
    return (*earlier, slice(-1)), (*earlier, slice(1, None))
