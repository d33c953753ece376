"""A DICOM file or series, through pydicom."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.misc import is_dicom
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array

from ..backends.protocol import HostArray
from .axes import Stored
from .dicom_geometry import Plane, stack_planes
from .formats import DICOM, suffix_of, visible_files
from .limits import check_size

__all__ = ["is_dicom", "read"]


def read(path: Path, max_pixels: int) -> Stored:
    headers = _headers(path)
    first = headers[0]
    counts = [int(header.get("NumberOfFrames") or 1) for header in headers]
    check_size((sum(counts), first.Rows, first.Columns, first.get("SamplesPerPixel", 1)), max_pixels)
    planes = [Plane(header, index) for header, n in zip(headers, counts, strict=True) for index in range(n)]
    order, geometry = stack_planes(planes)
    pixels = np.stack([_values(planes[index]) for index in order.flat])
    if pixels.ndim == 4:
        geometry = replace(geometry, axes=f"{geometry.axes}C")
    return Stored(pixels.reshape(*order.shape, *pixels.shape[1:]), geometry)


def _headers(path: Path) -> list[Dataset]:
    """Those of the one series at `path`. Copies of a file, reports and indexes are left out."""
    files = [file for file in visible_files(path) if _claims_dicom(file)] if path.is_dir() else [path]
    headers = [dcmread(file, stop_before_pixels=True) for file in files]
    images = {header.get("SOPInstanceUID", header.filename): header for header in headers if "Rows" in header}
    if not images:
        raise ValueError("it holds no DICOM image")
    series = Counter(header.get("SeriesInstanceUID") for header in images.values())
    if len(series) > 1:
        names = {h.get("SeriesInstanceUID"): h.get("SeriesDescription") or "unnamed" for h in images.values()}
        listed = ", ".join(f"{names[uid]!r} ({count} files)" for uid, count in series.items())
        raise ValueError(f"it holds {len(series)} DICOM series: {listed}; put each in a folder of its own")
    if len({(header.Rows, header.Columns) for header in images.values()}) > 1:
        raise ValueError("its DICOM images differ in size; move away those that are not part of the volume")
    return list(images.values())


def _claims_dicom(file: Path) -> bool:
    """A damaged slice must be reported, not passed over."""
    return suffix_of(file) in DICOM.suffixes or is_dicom(file)


def _values(plane: Plane) -> HostArray:
    """A plane in its modality's units, such as Hounsfield's."""
    header = plane.header
    pixels = pixel_array(Path(header.filename), index=plane.index)
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(pixels, header)
    if header.PhotometricInterpretation == "MONOCHROME1":
        pixels = ~pixels if header.PixelRepresentation else 2**header.BitsStored - 1 - pixels
    rescaled = apply_modality_lut(pixels, plane.group("PixelValueTransformationSequence"))
    return rescaled if rescaled is pixels else rescaled.astype(np.float32)
