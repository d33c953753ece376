"""NIfTI, through nibabel. Arrays keep the file's order, X first."""

from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.affines import voxel_sizes
from numpy.lib.recfunctions import structured_to_unstructured

from ..backends.protocol import HostArray
from .axes import Stored, transposed
from .image import Geometry
from .limits import check_size
from .units import MILLIMETRES

_UNITS = {"unknown": "mm", "mm": "mm", "micron": "um", "meter": "m"}
_SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6}


def read(path: Path, max_pixels: int) -> Stored:
    volume: Any = nibabel.load(path, mmap=False)
    check_size(volume.shape, max_pixels)
    if not 2 <= volume.ndim <= 5:
        raise ValueError(f"an array of shape {volume.shape} is not an image")
    pixels, axes = np.asarray(volume.dataobj), "XYZTC"[: volume.ndim]
    if pixels.dtype.names:
        pixels, axes = structured_to_unstructured(pixels), f"{axes}C"
    header = volume.header
    unit, time_unit = header.get_xyzt_units()
    geometry = Geometry(
        axes,
        steps={
            axis: float(size) for axis, size in zip("XYZ", voxel_sizes(volume.affine), strict=True) if size
        },
        unit=_UNITS[unit],
        interval=float(header["pixdim"][4]) * _SECONDS[time_unit] if time_unit in _SECONDS else None,
        affine=volume.affine,
        native={"nifti": header},
    )
    has_alpha = "A" in (header.get_data_dtype().names or ())
    return Stored(pixels, geometry, alpha=volume.ndim if has_alpha else None)


def write(path: Path, mask: HostArray, geometry: Geometry) -> None:
    voxels, axes = transposed(mask.astype(np.uint8), geometry.axes, "XYZT")
    if "Z" not in axes:
        voxels = np.expand_dims(voxels, 2)
    source = geometry.native.get("nifti")
    volume = _placed(voxels, geometry) if source is None else _like(voxels, source)
    volume.to_filename(path)


def _like(voxels: HostArray, source: Any) -> Any:
    """Take over both of the source's transforms, since viewers differ in which they prefer."""
    if voxels.size == np.prod(source.get_data_shape()):
        voxels = voxels.reshape(source.get_data_shape())
    kind: Any = nibabel.Nifti2Image if isinstance(source, nibabel.Nifti2Header) else nibabel.Nifti1Image
    volume = kind(voxels, None)
    for name in source:
        if name.startswith(("qform", "sform", "quatern", "qoffset", "srow", "pixdim", "xyzt", "toffset")):
            volume.header[name] = source[name]
    return volume


def _placed(voxels: HostArray, geometry: Geometry) -> Any:
    affine = geometry.affine
    if affine is None:
        steps = dict(zip(geometry.spatial_axes, geometry.spacing, strict=True))
        x, y, z = (steps.get(axis, 1.0) * MILLIMETRES[geometry.unit or "mm"] for axis in "XYZ")
        # ITK gives a plain image these directions.
        affine = np.diag([-x, -y, z, 1])
    volume: Any = nibabel.Nifti1Image(voxels, affine)
    volume.set_qform(affine, "scanner")
    volume.set_sform(affine, "scanner")
    volume.header.set_xyzt_units("mm" if geometry.unit else None, "sec" if geometry.interval else None)
    volume.header["pixdim"][4] = geometry.interval or 1
    return volume
