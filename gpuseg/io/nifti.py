"""NIfTI and Analyze, through nibabel. Arrays keep the file's order, X first."""

from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.affines import voxel_sizes
from nibabel.nifti1 import Nifti1Extension
from numpy.lib.recfunctions import structured_to_unstructured

from ..backends.protocol import HostArray
from .axes import RGB, Stored, transposed
from .image import Geometry
from .placement import affine_in_mm, is_sheared
from .request import Request
from .units import SECONDS

_UNITS = {"unknown": "mm", "mm": "mm", "micron": "um", "meter": "m"}
_PLACE = ("qform", "sform", "quatern", "qoffset", "srow", "pixdim", "xyzt", "toffset")


def read(path: Path, request: Request) -> Stored:
    volume: Any = nibabel.load(path, mmap=False)
    request.check_size(volume.shape)
    if not 2 <= volume.ndim <= 5:
        raise ValueError(f"an array of shape {volume.shape} is not an image")
    pixels, axes = np.asarray(volume.dataobj), "XYZTC"[: volume.ndim]
    if colours := pixels.dtype.names or ():
        pixels, axes = structured_to_unstructured(pixels), f"{axes}C"
    header = volume.header
    is_nifti = isinstance(header, nibabel.Nifti1Header)
    unit, time_unit = header.get_xyzt_units() if is_nifti else ("mm", None)
    steps = {axis: float(size) for axis, size in zip("XYZ", voxel_sizes(volume.affine), strict=True) if size}
    geometry = Geometry(
        axes,
        steps,
        unit=_UNITS[unit],
        interval=float(header["pixdim"][4]) * SECONDS[time_unit] if time_unit in SECONDS else None,
        affine=volume.affine,
        unsheared=header.get_qform(coded=True)[0] if is_nifti and is_sheared(volume.affine) else None,
        native={"nifti" if is_nifti else "analyze": header},
    )
    notes = [part.content for part in getattr(header, "extensions", ()) if part.get_code() == 6]
    return Stored(
        pixels,
        geometry,
        alpha=volume.ndim if "A" in colours else None,
        channel_names=RGB if colours else (),
        note=notes[0].decode("latin-1") if notes else None,
    )


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    voxels, axes = transposed(labels, geometry.axes, "XYZT")
    if "Z" not in axes:
        voxels = np.expand_dims(voxels, 2)
    source = geometry.native.get("nifti") or geometry.native.get("analyze")
    if source is not None and voxels.size == np.prod(source.get_data_shape()):
        voxels = voxels.reshape(source.get_data_shape())
    is_pair = path.suffix.lower() in (".hdr", ".img")
    if "analyze" in geometry.native and is_pair:
        _like_analyze(voxels, source, geometry).to_filename(path)
        return
    volume = _like(voxels, source) if "nifti" in geometry.native else _placed(voxels, geometry)
    if note and not is_pair:
        volume.header.extensions.append(Nifti1Extension("comment", note.encode()))
    nibabel.save(volume, path)


def _like(voxels: HostArray, source: Any) -> Any:
    """Take over both of the source's transforms, since viewers differ in which they prefer."""
    kind: Any = nibabel.Nifti2Image if isinstance(source, nibabel.Nifti2Header) else nibabel.Nifti1Image
    volume = kind(voxels, None)
    for name in source:
        if name.startswith(_PLACE):
            volume.header[name] = source[name]
    return volume


def _like_analyze(voxels: HostArray, source: Any, geometry: Geometry) -> Any:
    """Programs disagree on where an Analyze volume lies, so only the same header overlays in all."""
    header = source.copy()
    header.set_data_dtype(np.uint8 if voxels.dtype == np.uint8 else np.int32)
    header["cal_max"] = header["cal_min"] = 0
    kind: Any = nibabel.Spm2AnalyzeImage
    return kind(voxels, geometry.affine, header)


def _placed(voxels: HostArray, geometry: Geometry) -> Any:
    volume: Any = nibabel.Nifti1Image(voxels, None)
    # A qform cannot hold the shear of a tilted gantry. ITK reads it in place of a sheared sform.
    volume.set_qform(affine_in_mm(geometry, as_in_itk=True), "scanner")
    volume.header.set_sform(affine_in_mm(geometry), "scanner")
    volume = nibabel.Nifti1Image(voxels, volume.header.get_sform(), volume.header)
    volume.header.set_xyzt_units("mm" if geometry.unit else None, "sec" if geometry.interval else None)
    volume.header["pixdim"][4] = geometry.interval or 1
    return volume
