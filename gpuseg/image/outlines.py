"""The outlines that instruments make, a circle or a few straight sides, fitted to points amid strays."""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ..backends.protocol import HostArray

MOST_SIDES = 4
"""More would fit round any convex object."""
FEWEST_POINTS = 6
"""On a side or a circle. Fewer line up by chance."""


class Circle(NamedTuple):
    centre: HostArray
    radius: float

    def depth(self, rows: HostArray, columns: HostArray) -> HostArray:
        """The distance from the outline, positive inside."""
        return np.asarray(self.radius - np.hypot(rows - self.centre[0], columns - self.centre[1]))

    def span(self, rows: HostArray, depth: float) -> tuple[HostArray, HostArray]:
        """The columns between which each row is deeper than that."""
        half = np.sqrt(np.maximum((self.radius - depth) ** 2 - np.square(rows - self.centre[0]), 0))
        return self.centre[1] - half, self.centre[1] + half

    def is_upright(self, shape: HostArray) -> bool:
        """Whether it runs along the rows and the columns of such an image."""
        return False


class Polygon(NamedTuple):
    """It is convex, and may be open."""

    sides: HostArray
    """For each, its inward unit normal and the depth of the origin."""

    def depth(self, rows: HostArray, columns: HostArray) -> HostArray:
        return np.asarray(
            np.min([down * rows + right * columns + base for down, right, base in self.sides], 0)
        )

    def span(self, rows: HostArray, depth: float) -> tuple[HostArray, HostArray]:
        down, right, base = self.sides.T[..., None]
        crossings = (depth - base - down * rows) / np.copysign(np.maximum(abs(right), 1e-12), right)
        is_left = ~np.signbit(right)
        return crossings.max(0, where=is_left, initial=-np.inf), crossings.min(
            0, where=~is_left, initial=np.inf
        )

    def is_upright(self, shape: HostArray) -> bool:
        return bool((abs(self.sides[:, :2] * shape).min(1) < 2).all())


Outline: TypeAlias = Circle | Polygon


def outlines_through(points: HostArray, inner: HostArray, tolerance: float) -> Iterator[Outline]:
    """Those that most of the ``(2, n)`` points lie on, around the point `inner`."""
    if points.shape[1] < FEWEST_POINTS:
        return
    points = points[:, np.argsort(np.arctan2(*(points - inner[:, None])))]
    # A far wider circle is a straight side.
    if (circle := _circle(points, tolerance)) and circle.radius < 2 * math.hypot(*inner):
        yield circle
    sides = np.array(list(_straight_sides(points, inner, tolerance)))
    # The shortest may be a row of strays.
    yield from (Polygon(sides[:count]) for count in range(len(sides), 0, -1))


def _straight_sides(points: HostArray, inner: HostArray, tolerance: float) -> Iterator[HostArray]:
    """The longest first. The points are in order of their angle."""
    for _ in range(MOST_SIDES):
        if points.shape[1] < FEWEST_POINTS:
            return
        along = np.hstack([np.roll(points, gap, 1) - points for gap in (2, 5, 11)])
        normals = np.array([along[1], -along[0]]) / np.maximum(np.hypot(*along), 1e-9)
        gaps = normals.T @ points - (normals * np.tile(points, 3)).sum(0)[:, None]
        near = np.asarray((abs(gaps) < tolerance) & along.any(0, keepdims=True).T)
        if (on := near[near.sum(1).argmax()]).sum() < FEWEST_POINTS:
            return
        centre = points[:, on].mean(1)
        normal = np.linalg.eigh(np.cov(points[:, on]))[1][:, 0]
        normal *= math.copysign(1, normal @ (inner - centre))
        yield np.r_[normal, -normal @ centre]
        points = points[:, normal @ (points - centre[:, None]) > tolerance]  # What lies beyond it is text.


def _circle(points: HostArray, tolerance: float) -> Circle | None:
    """Through the best three of them, and then by least squares."""
    first = points[0] + 1j * points[1]
    second, third = (np.roll(first, len(first) // part) - first for part in (4, 2))
    area = (second.conj() * third).imag
    to_centre = (abs(second) ** 2 * third - abs(third) ** 2 * second) / (2j * np.where(area, area, 1e-9))
    near = np.asarray(abs(abs(first - (first + to_centre)[:, None]) - abs(to_centre)[:, None]) < tolerance)
    if (on := points[:, near[near.sum(1).argmax()]]).shape[1] < FEWEST_POINTS:
        return None
    # The squared distance from the origin is linear in the coordinates.
    fit = np.linalg.lstsq(np.c_[2 * on.T, np.ones(on.shape[1])], np.square(on).sum(0), rcond=None)[0]
    return Circle(fit[:2], math.sqrt(abs(fit[2] + fit[:2] @ fit[:2])))
