"""Storing a mask as its image is stored, and bringing a hint back from that order.

Fiji, ITK and imageio show a picture as it is stored, and other viewers turn it by its orientation tag.
A mask that is stored the same way, with the same tag, overlays in both.
"""

from typing import Any

import numpy as np

from .image import Filing, Geometry

_TURNS = {2: "X", 3: "XY", 4: "Y", 5: "S", 6: "SX", 7: "SXY", 8: "SY"}
"""By orientation tag: whether to swap rows with columns, and then which of them to flip."""
_INVERSES = {6: 8, 8: 6}


def upright(array: Any, axes: str, orientation: int | None) -> Any:
    """Turn a stored array as its tag asks."""
    for step in _TURNS.get(orientation or 1, ""):
        if step == "S":
            array = array.swapaxes(axes.index("Y"), axes.index("X"))
        else:
            array = np.flip(array, axes.index(step))
    return array


def as_filed(array: Any, geometry: Geometry, by_number: bool) -> Any:
    """An array in the order of the image's file. `by_number` is for formats that cannot place a slice."""
    filing = geometry.filing
    if filing.turned:
        array = _as_stored(array, geometry.axes, filing.orientation)
    if by_number and filing.slice_order and "Z" in geometry.axes:
        array = np.take(array, filing.slice_order, geometry.axes.index("Z"))
    return array


def turned_like(layer: Any, axes: str, hint: Filing, image: Filing, plane: tuple[int, ...]) -> Any:
    """A hint, turned as its image is. `plane` is the image's count of rows and of columns."""
    sides = layer.shape[axes.index("Y")], layer.shape[axes.index("X")]
    if hint.orientation in _TURNS:
        layer, is_upright = layer if hint.turned else upright(layer, axes, hint.orientation), True
    elif "S" in _TURNS.get(image.orientation or 1, "") and sides[0] != sides[1]:
        is_upright = image.turned == (sides == plane)
    else:
        # A paint program shows a photograph upright, and saves what it shows.
        is_upright = image.turned and hint.orientation is not None
    if is_upright == image.turned:
        return layer
    return (upright if image.turned else _as_stored)(layer, axes, image.orientation)


def in_order_of_position(layer: Any, axes: str, image: Filing) -> Any:
    """A hint whose slices go by number, in the order of its image."""
    if image.slice_order is None or "Z" not in axes:
        return layer
    return np.take(layer, np.argsort(image.slice_order), axes.index("Z"))


def _as_stored(array: Any, axes: str, orientation: int | None) -> Any:
    return upright(array, axes, _INVERSES.get(orientation or 1, orientation))
