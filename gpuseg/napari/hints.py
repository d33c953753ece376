"""Boxes and seeds, from the layers on which the user has drawn them."""

from typing import NamedTuple

import numpy as np
from napari.layers import Labels, Shapes

from ..backends.protocol import HostArray
from .scenes import Scene

FLAT = 1e-6
"""In pixels. A rectangle has no extent across the slice on which it is drawn."""


class Dabs(NamedTuple):
    frame: int
    seeds: HostArray
    """Numbered from 1, without gaps."""
    labels: HostArray
    """The user's label for each region."""


def box_in(shapes: Shapes | None, scene: Scene) -> tuple[int, ...] | None:
    """The selected rectangle, or else the newest. In a volume it goes through every slice."""
    if shapes is None:
        return None
    rectangles = [index for index, kind in enumerate(shapes.shape_type) if kind == "rectangle"]
    if not rectangles:
        if shapes.nshapes:
            raise ValueError(f"{shapes.name} has no rectangle: draw one, or set Box to none")
        return None
    corners = scene.locate(shapes, shapes.data[max(shapes.selected_data & {*rectangles} or rectangles)])
    if scene.is_series and abs(corners[0, scene.roles.index("T")]) > 0.5:
        raise ValueError("the box marks the object in the first frame: draw the rectangle there")
    corners, sizes = corners[:, scene.spatial], np.take(scene.shape, scene.spatial)
    is_drawn = np.ptp(corners, axis=0) > FLAT
    starts = np.where(is_drawn, np.ceil(corners.min(0) - FLAT), 0).clip(0, sizes)
    stops = np.where(is_drawn, np.floor(corners.max(0) + FLAT) + 1, sizes).clip(0, sizes)
    if (starts >= stops).any():
        raise ValueError(f"the rectangle in {shapes.name} holds no pixel of {scene.layer.name}")
    return tuple(int(edge) for edge in (*starts, *stops))


def dabs_in(dabs: Labels, scene: Scene) -> Dabs:
    """The dabs' layer may have another grid than the image."""
    painted = np.asarray(dabs.data[0] if dabs.multiscale else dabs.data)
    points = np.argwhere(painted)
    places = np.floor(scene.locate(dabs, points) + 0.5)
    if np.isnan(places[:, scene.spatial]).any():
        raise ValueError(
            f"{dabs.name} is flat, but {scene.layer.name} is a volume: paint in a new Labels layer"
        )
    times = np.nan_to_num(places[:, scene.roles.index("T")]) if scene.is_series else np.zeros(len(places))
    places = np.column_stack([times, places[:, scene.spatial]]).astype(int)
    sizes = np.take(scene.shape, scene.spatial)
    is_inside = ((places >= 0) & (places < [scene.length, *sizes])).all(axis=1)
    places, values = places[is_inside], painted[tuple(points[is_inside].T)]
    labels, regions = np.unique(values, return_inverse=True)
    if len(labels) < 2:
        raise ValueError(f"paint a dab on each region in {dabs.name}, each with a label of its own")
    if np.ptp(places[:, 0]):
        raise ValueError(f"{dabs.name} has dabs in several frames: keep them to one")
    seeds = np.zeros(sizes, np.min_scalar_type(len(labels)))
    seeds[tuple(places[:, 1:].T)] = regions + 1
    return Dabs(int(places[0, 0]), seeds, labels)
