"""Chambolle-Pock steps on the free pixels and their neighbours, taken out as one flat list."""

import math

import numpy as np

from ..protocol import Faces, HostArray, Label, Relaxed, Rest, Stepping, Tally
from .neighbours import face_pairs, neighbour
from .solvers import confine

LEAST_WEIGHT = np.float32(1e-6)
MOSTLY_FREE = 0.4
"""From this share of free pixels on, it is quicker to take the whole image."""


class _Whole:
    """Every pixel. The neighbours along an axis are a fixed stride away."""

    def __init__(self, labels: HostArray) -> None:
        self.where: slice | HostArray = slice(None)
        self.is_open = Faces([1] * labels.ndim).written_out(np, labels).reshape(labels.ndim, -1) > 0
        self._strides = [math.prod(labels.shape[axis + 1 :]) for axis in range(labels.ndim)]

    def ahead(self, values: HostArray, axis: int) -> HostArray:
        return np.roll(values, -self._strides[axis])

    def behind(self, flux: HostArray, axis: int) -> HostArray:
        return np.roll(flux, self._strides[axis])


class _Band:
    """The steering pixels and their next neighbours. The last has no open face, and stands for "none"."""

    def __init__(self, labels: HostArray, steering: HostArray) -> None:
        needed = steering.copy()
        for _, before, after in face_pairs(labels.ndim):
            needed[after] |= steering[before]
        self.where = here = np.flatnonzero(needed)
        self.is_open = np.empty((labels.ndim, len(here)), bool)
        self._ahead, self._behind = np.full((2, *self.is_open.shape), -1)
        for axis, is_open in enumerate(self.is_open):
            there = neighbour(here, labels, axis)
            is_open[:] = (there != here) & needed.take(there) & (labels.take(here) != Label.IGNORED)
            starts = np.flatnonzero(is_open)
            ends = starts + 1 if axis == labels.ndim - 1 else np.searchsorted(here, there[starts])
            self._ahead[axis, starts], self._behind[axis, ends] = ends, starts

    def ahead(self, values: HostArray, axis: int) -> HostArray:
        return values.take(self._ahead[axis], mode="wrap")

    def behind(self, flux: HostArray, axis: int) -> HostArray:
        return flux.take(self._behind[axis], mode="wrap")


def _steering(free: HostArray) -> HostArray:
    """The pixels whose dual matters, because one of the faces after them touches a free pixel."""
    steering = free.copy()
    for _, before, after in face_pairs(free.ndim):
        steering[before] |= free[after]
    return steering


def primal_dual(
    mask: HostArray,
    relaxed: Relaxed | None,
    force: HostArray,
    faces: Faces,
    labels: HostArray,
    stepping: Stepping,
    rest: Rest | None = None,
) -> tuple[HostArray, Relaxed]:
    u, dual = relaxed = relaxed or (mask.astype(np.float32), np.zeros((mask.ndim, *mask.shape), np.float32))
    if rest is not None and Tally(*rest.tally).is_at_rest(rest.tolerance):
        return mask, relaxed
    labels = confine(mask, force, labels, stepping, faces.grip)
    _take_steps(u, dual, force, faces, labels, stepping.steps, stepping.balance)
    return u > 0.5, relaxed


def _take_steps(
    u: HostArray,
    dual: HostArray,
    force: HostArray,
    faces: Faces,
    labels: HostArray,
    steps: int,
    balance: float,
) -> None:
    free, axes = labels == Label.FREE, range(u.ndim)
    np.copyto(u, labels == Label.OBJECT, where=~free)
    steering = _steering(free)
    pixels = _Whole(labels) if np.count_nonzero(free) > MOSTLY_FREE * free.size else _Band(labels, steering)

    def taken(flux: HostArray) -> HostArray:
        return np.array([component.ravel()[pixels.where] for component in flux])

    weights = pixels.is_open * np.array(faces.weights, np.float32)[:, None]
    if faces.shares is not None:
        weights *= taken(faces.shares)
    # Pock and Chambolle's diagonal steps. A pixel's faces share one, as they share one projection.
    weight_around = sum(weights[axis] + pixels.behind(weights[axis], axis) for axis in axes)
    primal_step = free.ravel()[pixels.where] * np.float32(balance) / np.maximum(weight_around, LEAST_WEIGHT)
    dual_step = weights / (np.float32(2 * balance) * np.maximum(weights.max(0), LEAST_WEIGHT))
    dual_step *= steering.ravel()[pixels.where]
    primal, normal, pull = u.ravel()[pixels.where].copy(), taken(dual), -force.ravel()[pixels.where]

    for _ in range(steps):
        moved = pull.copy()
        for axis in axes:
            flux = weights[axis] * normal[axis]
            moved += flux
            moved -= pixels.behind(flux, axis)
        moved *= primal_step
        moved += primal
        np.clip(moved, 0, 1, out=moved)
        extrapolated, primal = np.subtract(moved + moved, primal, out=primal), moved

        for axis in axes:
            rise = pixels.ahead(extrapolated, axis)
            rise -= extrapolated
            rise *= dual_step[axis]
            normal[axis] += rise
        length = np.sqrt(np.einsum("an,an->n", normal, normal))
        normal /= np.clip(length, 1, np.inf, out=length)

    for whole, part in zip((u, *dual), (primal, *normal), strict=True):
        whole.ravel()[pixels.where] = part
