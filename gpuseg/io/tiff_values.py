"""What a TIFF's stored numbers stand for: palettes, inks, opacity, calibration and missing data."""

from dataclasses import replace
from typing import Any

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from ..backends.protocol import HostArray
from .axes import Stored, masked_where
from .image import Geometry

_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_STRAIGHT_LINE = 0
"""ImageJ's number for that calibration function."""


def interpreted(stored: Stored, tiff: TiffFile, page: TiffPage, is_hint: bool) -> Stored:
    """`stored` has tifffile's letters for its axes, and so has the result."""
    missing = _declared_missing(stored.pixels, stored.geometry.axes, page)
    # In a microscope's file a palette only colours the measurements. And tifffile marks every boolean
    # array as white on zero.
    if tiff.is_imagej or tiff.is_ome or (tiff.is_shaped and stored.pixels.dtype == bool):
        stored = replace(stored, pixels=_calibrated(stored.pixels, tiff.imagej_metadata or {}))
    else:
        stored = _as_displayed(stored, page, is_hint)
    pixels, axes = stored.pixels, stored.geometry.axes
    if missing is not None:
        pixels = masked_where(missing if missing.ndim == pixels.ndim else missing[..., None], pixels)
    alpha = axes.index("S") if _has_alpha(stored.pixels, axes, page, is_hint) else None
    return replace(stored, pixels=pixels, alpha=alpha)


def _declared_missing(pixels: HostArray, axes: str, page: TiffPage) -> HostArray | None:
    """In a colour picture, only pixels that have the value in every channel."""
    if (declared := page.tags.valueof("GDAL_NODATA")) is None:
        return None
    with np.errstate(over="ignore"):
        missing = pixels == float(str(declared).replace(",", "."))
    is_colour = page.photometric == PHOTOMETRIC.RGB and "S" in axes
    return missing.all(axes.index("S"), keepdims=True) if is_colour else missing


def _calibrated(pixels: HostArray, imagej: dict[str, Any]) -> HostArray:
    """ImageJ stores signed 16-bit values with 32768 added, and a line that takes it off again."""
    if imagej.get("cf") != _STRAIGHT_LINE or pixels.dtype.kind != "u":
        return pixels
    offset, slope = imagej.get("c0", 0), imagej.get("c1", 1)
    values = pixels * np.float32(slope) + np.float32(offset)
    return values.astype(np.int16) if (offset, slope) == (-(2**15), 1) else values


def _as_displayed(stored: Stored, page: TiffPage, is_hint: bool) -> Stored:
    """Turn palettes and inks into light. A hint's 8-bit values are labels, however they are shown."""
    pixels, axes = stored.pixels, stored.geometry.axes
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        colours = page.colormap.T[pixels.astype(np.uint16)]
        return Stored(colours, Geometry(f"{axes}S"), indices=pixels if is_hint else None)
    if page.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype == bool:
        return replace(stored, pixels=~pixels)
    if page.photometric == PHOTOMETRIC.MINISWHITE and not is_hint:
        white = {"u": 2**page.bitspersample - 1, "i": -1}.get(pixels.dtype.kind, 0)
        return replace(stored, pixels=white - pixels, white=white)
    if page.photometric == PHOTOMETRIC.SEPARATED and page.samplesperpixel == 4:
        colour, black = np.split((~pixels).astype(np.float32), [3], axes.index("S"))
        return replace(stored, pixels=colour * black / np.iinfo(pixels.dtype).max)
    return stored


def _has_alpha(pixels: HostArray, axes: str, page: TiffPage, is_hint: bool) -> bool:
    """Writers call any fourth channel alpha, so an image must be mostly opaque where it shows."""
    if "S" not in axes or not page.extrasamples or page.extrasamples[-1] not in _ALPHAS:
        return False
    opaque = np.iinfo(pixels.dtype).max if pixels.dtype.kind in "ui" else 1
    opacity = pixels.take(-1, axes.index("S"))
    return is_hint or bool(2 * np.count_nonzero(opacity == opaque) > np.count_nonzero(opacity))
