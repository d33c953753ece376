"""A DICOM file or series, through pydicom."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array

from ..backends.protocol import HostArray
from .axes import RGB, Stored, masked_where
from .dicom_files import frame_count, open_dicom, separate_images, series_at
from .dicom_geometry import stack_planes
from .dicom_planes import Plane
from .request import Request

__all__ = ["read", "separate_images"]


def read(path: Path, request: Request) -> Stored:
    headers = series_at(path)
    first = headers[0]
    request.check_size((sum(map(frame_count, headers)), first.Rows, first.Columns, first.SamplesPerPixel))
    planes = [Plane(header, index) for header in headers for index in range(frame_count(header))]
    order, geometry = stack_planes(planes)
    frames = [frame for header in headers for frame in _decode(header)]
    values, padding = (np.stack([frames[index][part] for index in order.flat]) for part in (0, 1))
    white = None
    if first.PhotometricInterpretation == "MONOCHROME1" and not request.is_hint:
        white = _white(planes[0], values.dtype)
        values = white - values
    pixels = masked_where(padding, values).reshape(*order.shape, *values.shape[1:])
    if values.ndim == 4:
        return Stored(pixels, replace(geometry, axes=f"{geometry.axes}C"), channel_names=RGB)
    return Stored(pixels, geometry, white=white)


def _decode(header: Dataset) -> list[tuple[HostArray, HostArray]]:
    """Each frame's values, and where it is padding."""
    try:
        pixels = pixel_array(open_dicom(Path(header.filename)))
    except (ValueError, AttributeError, RuntimeError) as error:
        raise ValueError(f"the pixels of {Path(header.filename).name} cannot be decoded ({error})") from error
    frames = pixels if frame_count(header) > 1 else [pixels]
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return [(apply_color_lut(frame, header), np.zeros((1, 1, 1), bool)) for frame in frames]
    return [
        (_in_modality_units(frame, Plane(header, index)), _padding(frame, header))
        for index, frame in enumerate(frames)
    ]


def _in_modality_units(pixels: HostArray, plane: Plane) -> HostArray:
    """Such as Hounsfield's, or grays."""
    if scaling := plane.header.get("DoseGridScaling"):
        return (pixels * float(scaling)).astype(np.float32)
    rescaled = apply_modality_lut(pixels, plane.group("PixelValueTransformationSequence"))
    return rescaled if rescaled is pixels else rescaled.astype(np.float32)


def _padding(pixels: HostArray, header: Dataset) -> HostArray:
    prefix = {"f": "Float", "d": "DoubleFloat"}.get(pixels.dtype.char, "")
    declared = [header.get(f"{prefix}PixelPadding{name}") for name in ("Value", "RangeLimit")]
    if declared[0] is None or pixels.ndim > 2:
        return np.zeros(pixels.shape, bool)
    # Scanners write a negative value as unsigned, and the cast brings it back.
    limits = np.array([limit for limit in declared if limit is not None]).astype(pixels.dtype)
    return (limits.min() <= pixels) & (pixels <= limits.max())


def _white(plane: Plane, dtype: np.dtype[Any]) -> float:
    """The sum of the least and the greatest possible values, so that inverting keeps their range."""
    bits, is_signed = plane.header.BitsStored, plane.header.PixelRepresentation
    ends = np.array([0, 2**bits - 1]) - is_signed * 2 ** (bits - 1)
    total = _in_modality_units(ends, plane).sum()
    return float(total) if dtype.kind == "f" else int(total)
