"""Where an image lies, in the terms of formats that record it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..backends.protocol import HostArray
from .image import Geometry
from .units import MILLIMETRES

LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
"""Between DICOM's left-posterior-superior coordinates and NIfTI's right-anterior-superior ones."""


def placed(axes: str, affine: HostArray, unit: str | None, to_file: HostArray, **rest: Any) -> Geometry:
    """The geometry of a file whose `affine` leads to its own coordinates."""
    steps = dict(zip("XYZ", np.linalg.norm(affine[:3, :3], axis=0).tolist(), strict=True))
    native = {"to_file": to_file, **rest.pop("native", {})}
    return Geometry(axes, steps, unit, affine=to_file @ affine, native=native, **rest)


def affine_in_mm(geometry: Geometry, as_in_itk: bool = False) -> HostArray:
    """To right-anterior-superior millimetres. A plain image gets the directions that ITK gives it."""
    affine = geometry.unsheared if as_in_itk and geometry.unsheared is not None else geometry.affine
    scale = MILLIMETRES[geometry.unit or "mm"]
    return np.diag([scale, scale, scale, 1]) @ (LPS @ _plain(geometry) if affine is None else affine)


def to_file_coordinates(geometry: Geometry) -> HostArray:
    """From the indices ``(X, Y, Z)`` to the coordinates in which the file itself is placed."""
    if geometry.affine is None:
        return _plain(geometry)
    return geometry.native.get("to_file", np.eye(4)) @ geometry.affine


def is_sheared(affine: HostArray) -> bool:
    directions = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    return not np.allclose(directions.T @ directions, np.eye(3), atol=1e-4)


def steps_of(geometry: Geometry) -> Mapping[str, float]:
    """A step for each of X, Y and Z."""
    return dict.fromkeys("XYZ", 1.0) | dict(zip(geometry.spatial_axes, geometry.spacing, strict=True))


def _plain(geometry: Geometry) -> HostArray:
    affine = np.diag([*steps_of(geometry).values(), 1.0])
    affine[:3, 3] = [geometry.origin.get(axis, 0) for axis in "XYZ"]
    return affine
