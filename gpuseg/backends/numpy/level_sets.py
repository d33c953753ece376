"""Level-set functions: their motion and distance property."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..formulas import FLAT, curvature, delta, differences
from ..protocol import Flow, HostArray, Label
from .neighbours import face_pairs

BOUND_DEPTH = 0.5  # how far from the zero set a bound pixel is held


def level_set_step(
    phi: HostArray,
    force: HostArray,
    faces: HostArray,
    labels: HostArray,
    spacing: Sequence[float],
    flow: Flow,
) -> HostArray:
    speed = np.clip(force, -flow.force_limit, flow.force_limit)
    speed += np.clip(curvature(np, phi, faces, spacing), -flow.curvature_limit, flow.curvature_limit)
    moved = phi + np.float32(flow.dt) * delta(np, phi, flow.epsilon) * speed
    np.minimum(moved, -BOUND_DEPTH, out=moved, where=labels == Label.OBJECT)
    np.maximum(moved, BOUND_DEPTH, out=moved, where=labels > Label.OBJECT)
    return moved


def reinitialise(phi: HostArray, spacing: Sequence[float], sweeps: int, limit: float) -> HostArray:
    inside = phi < 0
    at_front = np.zeros_like(inside)
    forward, backward = differences(np, phi, spacing)
    slopes = np.abs(forward + backward) / 2
    for axis, before, after in face_pairs(phi.ndim):
        crossed = inside[before] != inside[after]
        # The slope across the front keeps the crossing in place where a central one would vanish.
        steepness = np.abs(forward[axis][before]) * crossed
        for side in before, after:
            at_front[side] |= crossed
            np.maximum(slopes[axis][side], steepness, out=slopes[axis][side])
    to_front = np.abs(phi) / np.sqrt(np.square(slopes).sum(0) + FLAT)

    distance = np.where(at_front, np.minimum(to_front, limit), np.float32(limit))
    for _ in range(sweeps):
        distance = np.where(at_front, distance, np.minimum(distance, _upwind_distance(distance, spacing)))
    return np.where(inside, -distance, distance)


def _upwind_distance(distance: HostArray, spacing: Sequence[float]) -> HostArray:
    """Godunov's solution of ``|gradient| = 1`` from the nearer neighbour along each axis."""
    nearest = np.stack([distance] * distance.ndim)
    for axis, before, after in face_pairs(distance.ndim):
        np.minimum(nearest[axis][before], distance[after], out=nearest[axis][before])
        np.minimum(nearest[axis][after], distance[before], out=nearest[axis][after])
    steps = np.array(spacing, np.float32).reshape(-1, *[1] * distance.ndim)
    solution = (nearest + steps).min(0)
    # Only axes whose neighbour is nearer than the solution take part, and each pass can drop one.
    for _ in range(distance.ndim - 1):
        weights = (nearest < solution) / np.square(steps)
        total = np.maximum(weights.sum(0), FLAT)
        mean = (weights * nearest).sum(0) / total
        spread = (weights * np.square(nearest - mean)).sum(0)
        solution = mean + np.sqrt(np.maximum(1 - spread, 0) / total)
    return solution


def signed_distance(
    mask: HostArray,
    spacing: Sequence[float],
    outside: bool = True,
    near: HostArray | None = None,
    reach: float = 0,
) -> HostArray:
    def depth(side: HostArray) -> HostArray:
        distance = np.inf if side.all() else ndimage.distance_transform_edt(side, spacing)
        return np.where(side, distance - min(spacing) / 2, 0).astype(np.float32)

    exact = (depth(~mask) if outside else np.float32(0)) - depth(mask)
    return exact if near is None else np.where(abs(near) < np.float32(reach), near, exact)
