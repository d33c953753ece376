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
    check_size(
        (sum(map(_frame_count, headers)), first.Rows, first.Columns, first.SamplesPerPixel), max_pixels
    )
    planes = [Plane(header, index) for header in headers for index in range(_frame_count(header))]
    order, geometry = stack_planes(planes)
    frames = [frame for header in headers for frame in _decode(header)]
    pixels = np.stack([frames[index] for index in order.flat])
    if pixels.ndim == 4:
        geometry = replace(geometry, axes=f"{geometry.axes}C")
    return Stored(pixels.reshape(*order.shape, *pixels.shape[1:]), geometry)


def _headers(path: Path) -> list[Dataset]:
    """Those of the one series at `path`. Copies of a file, reports and indexes are left out."""
    files = [file for file in visible_files(path) if _claims_dicom(file)] if path.is_dir() else [path]
    headers = [dcmread(file, stop_before_pixels=True) for file in files]
    images = {
        header.get("SOPInstanceUID") or header.filename: header for header in filter(_is_image, headers)
    }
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


def _is_image(header: Dataset) -> bool:
    kind = header.file_meta.get("MediaStorageSOPClassUID")
    if "Rows" not in header and (not kind or "Image" in kind.name):
        raise ValueError(f"{header.filename} is cut short or damaged")
    return "Rows" in header


def _frame_count(header: Dataset) -> int:
    return int(header.get("NumberOfFrames") or 1)


def _decode(header: Dataset) -> list[HostArray]:
    pixels = pixel_array(dcmread(header.filename))
    frames = pixels if _frame_count(header) > 1 else [pixels]
    return [_in_modality_units(frame, Plane(header, index)) for index, frame in enumerate(frames)]


def _in_modality_units(pixels: HostArray, plane: Plane) -> HostArray:
    """Such as Hounsfield's."""
    header = plane.header
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(pixels, header)
    if header.PhotometricInterpretation == "MONOCHROME1":
        pixels = ~pixels if header.PixelRepresentation else 2**header.BitsStored - 1 - pixels
    rescaled = apply_modality_lut(pixels, plane.group("PixelValueTransformationSequence"))
    return rescaled if rescaled is pixels else rescaled.astype(np.float32)
