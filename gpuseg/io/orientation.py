"""Turning a volume from one set of scanner axes to another, without resampling."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from ..backends.protocol import HostArray
from .axes import transposed
from .image import Geometry
from .placement import affine_in_mm

VOXEL_TOLERANCE = 0.25
_AS_RADIOLOGISTS_LOOK = -np.eye(4)
"""X runs to the patient's left, Y to the back and Z to the feet."""


def onto(array: HostArray, source: Geometry, target: Geometry) -> HostArray:
    """An array that has the geometry `source`, with its axes ordered and directed as in `target`."""
    order = "TXYZ" if target.spatial_axes.startswith("X") else "TZYX"
    if source.affine is None or target.affine is None:
        return transposed(array, source.axes, order)[0]
    if "Z" not in source.axes:
        array, source = array[None], replace(source, axes=f"Z{source.axes}")
    # ITK takes a tilted series for a square one, and what is drawn there has that grid.
    grids = [affine_in_mm(target), affine_in_mm(target, as_in_itk=True)]
    turned, axes, offset = min((_turned(array, source, grid) for grid in grids), key=lambda fit: fit[-1])
    if offset > VOXEL_TOLERANCE:
        raise ValueError(
            f"its affine puts it up to {offset:.3g} voxels from the image; resample it onto the image's grid"
        )
    turned, axes = transposed(turned, axes, order)
    is_flat = "Z" not in target.axes and turned.shape[axes.index("Z")] == 1
    return turned.squeeze(axes.index("Z")) if is_flat else turned


def for_display(array: HostArray, geometry: Geometry) -> tuple[HostArray, tuple[float, ...]]:
    """One frame with rows running down the screen, and its spacing."""
    frame = replace(geometry, axes=geometry.spatial_axes)
    steps, axes = dict(zip(frame.axes, frame.spacing, strict=True)), frame.axes
    if frame.affine is not None and "Z" in axes:
        array, axes, _ = _turned(array, frame, _AS_RADIOLOGISTS_LOOK)
        steps = dict(zip(axes, frame.spacing, strict=True))
    array, axes = transposed(array, axes, "ZYX")
    return array, tuple(steps[axis] for axis in axes)


def _turned(array: HostArray, source: Geometry, affine: Any) -> tuple[HostArray, str, float]:
    """Flip and rename axes to run as those of `affine` do. Also say how far apart the two grids stay."""
    from nibabel.orientations import inv_ornt_aff, io_orientation

    to_target = np.linalg.solve(affine, affine_in_mm(source))
    matches = io_orientation(to_target)
    names = dict(zip("XYZ", ("XYZ"[int(axis)] for axis in matches[:, 0]), strict=True))
    places = np.array([source.axes.index(axis) for axis in "XYZ"])
    shape = np.take(array.shape, places)
    flipped = np.flip(array, tuple(places[matches[:, 1] < 0].tolist()))
    mismatch = np.subtract(to_target, np.linalg.inv(inv_ornt_aff(matches, shape)))
    corners = np.array([(*corner, 1) for corner in product(*((0, size - 1) for size in shape))])
    offset = float(abs(corners @ mismatch.T).max())
    return flipped, "".join(names.get(axis, axis) for axis in source.axes), offset
