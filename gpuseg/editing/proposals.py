"""What a mark means if it is read at one scale."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, TypicalSteps
from ..models.priors import path_sources
from ..statistics.weights import on_cells
from .canvas import Canvas
from .marks import Region
from .patches import CELLS, Patch

REACH = 4
"""In scales. Nothing farther from the mark changes."""
DEPTH = 1.2
"""In scales. What lies so much deeper in the disputed side than the mark is taken to be right."""
WALL = 1e9
"""A step that no path takes."""
TOLL = 0.3
"""What a step along a path costs besides its edge, in mean steps of the image."""
LEAN, PRICE = 4.0, 3.0
"""In nats: the prior's strength, and the boundary's price for each cell in the scale."""
START = -0.15
"""The cells that lean further toward the mark give the first densities."""


class Gap(NamedTuple):
    """How far a mark lies from the present boundary, which is about half the mistake's width."""

    least: float = math.inf
    most: float = math.inf
    """Greater only for a stroke that leads away from the boundary."""


class Proposal(NamedTuple):
    patch: Patch
    scale: float
    gap: Gap
    lean: Array
    """From -1 at the mark to 1 where the disputed side is taken to be right."""
    cells: Array
    """Those that would change side."""


def propose(canvas: Canvas, mark: Region, adds: bool, scale: float) -> Proposal | None:
    """None if the surroundings are all of one value, or if the ground itself would be added."""
    reach = REACH * scale + 2
    patch = Patch.around(canvas, mark, adds, reach, 2 * REACH * scale / CELLS[canvas.dimensions])
    if patch.picture.is_constant:
        return None
    distance = patch.distance_to(patch.marked)
    depth = -patch.distance_to(patch.disputed | ~patch.grid.counted)
    gap = _gap(patch, distance, depth)
    is_deep = (depth > gap.most + DEPTH * scale) & (distance > DEPTH * scale)
    walks = distance if patch.disputed.all() else _walks(patch)
    right = patch.disputed & ((walks > REACH * scale) | is_deep) | patch.pinned
    if adds and not right.any():
        # The patch is the whole image, whose border is then taken for ground.
        right = patch.border & patch.disputed & ~patch.marked

    lean = _lean(patch, right)
    price = PRICE * scale / min(patch.grid.spacing)
    cells = patch.solve(lean < START, LEAN * lean, distance > reach, price)
    is_ground = adds and 2 * int(cells.sum()) * math.prod(patch.factors) > math.prod(canvas.shape)
    return None if is_ground else Proposal(patch, scale, gap, lean, cells)


def _gap(patch: Patch, distance: Array, depth: Array) -> Gap:
    xp = patch.canvas.backend.xp
    nearest = float(xp.where(patch.marked, depth, math.inf).min())
    farthest = float(xp.where(patch.marked, depth, 0).max())
    least = max(nearest - float(distance.min()), 1)
    return Gap(least, max(least, farthest / 2))


def _walks(patch: Patch) -> Array:
    """The distance from the mark without leaving the disputed side, so that a neighbour is far away."""
    grid, walls = patch.grid, patch.disputed.astype("float32")[None] * WALL
    exact = grid.backend.asarray(np.array(TypicalSteps(upper_quartile=0, mean=1, mean_square=1), np.float32))
    return grid.backend.geodesic_sweeps(
        path_sources(grid, patch.marked), walls, patch.picture.labels, grid.spacing, exact, 1, 1
    )


def _lean(patch: Patch, right: Array) -> Array:
    xp = patch.canvas.backend.xp
    if not right.any():
        return xp.full(right.shape, -1, "float32")
    to_mark, to_right = _path_lengths(patch, patch.marked), _path_lengths(patch, right)
    return (to_mark - to_right) / xp.maximum(to_mark + to_right, 1e-20)


def _path_lengths(patch: Patch, sources: Array) -> Array:
    picture = patch.picture
    image, typical = on_cells(picture, picture, (1,) * sources.ndim)
    return picture.backend.geodesic_sweeps(
        path_sources(picture, sources), image, picture.labels, picture.spacing, typical, TOLL, 1
    )
