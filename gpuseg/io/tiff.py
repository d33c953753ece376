"""Plain, ImageJ and OME TIFF, through tifffile."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries, imwrite

from ..backends.protocol import HostArray
from ..image.layout import MOST_CHANNELS_GUESSED
from .axes import UNKNOWN, Stored, transposed
from .image import Geometry
from .limits import check_size
from .tiff_geometry import geometry_of, ome_pixels, tags_for

MOST_UNNAMED_CHANNELS = 8
"""More may be slices: unless told, tifffile saves a stack for ImageJ or OME as channels."""
_LOST_PAGES = re.compile("is missing|are zeroed|corrupted (file|tag list)|page offset|offset to page")
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)


def read(path: Path, max_pixels: int) -> Stored:
    with _refusing_lost_pages(), TiffFile(path) as tiff:
        parts = _parts(tiff)
        page, axes = parts[0].keyframe, parts[0].axes
        check_size((len(parts), *parts[0].shape), max_pixels)
        if len(parts) > 1:
            pixels, axes = np.stack([part.asarray() for part in parts]), f"I{axes}"
        else:
            pixels = parts[0].asarray()
        pixels, axes = _as_displayed(pixels, axes, tiff, page)
        names = _axis_names(axes, pixels.shape, tiff)
        return Stored(
            pixels,
            geometry_of(tiff, page, names),
            alpha=axes.index("S") if _has_alpha(pixels, axes, page) else None,
            lossy=page.compression == COMPRESSION.JPEG,
        )


def write(path: Path, mask: HostArray, geometry: Geometry) -> None:
    planes, axes = transposed(mask, geometry.axes, "TZYX")
    tags = tags_for(geometry, axes, ome=".ome" in path.suffixes)
    imwrite(path, planes * np.uint8(255), photometric="minisblack", compression="zlib", **tags)


@contextmanager
def _refusing_lost_pages() -> Iterator[None]:
    """Of a file that was cut short, tifffile gives what is left and only logs the loss."""
    losses = []

    def note(record: logging.LogRecord) -> bool:
        if lost := _LOST_PAGES.search(record.getMessage()):
            losses.append(record)
        return not lost

    logger = logging.getLogger("tifffile")
    logger.addFilter(note)
    try:
        yield
    finally:
        logger.removeFilter(note)
    if losses:
        raise ValueError("some of its pages are missing: it is cut short, or its companion files are absent")


def _parts(tiff: TiffFile) -> list[TiffPageSeries]:
    """The image, as one series or as the planes that were appended one by one. Thumbnails are left out."""
    parts = [series for series in tiff.series if not series.keyframe.is_reduced] or tiff.series[:1]
    if not parts:
        raise ValueError("it holds no image")
    planes = all(part.shape == parts[0].keyframe.shape for part in parts) and not tiff.is_ome
    if len(parts) > 1 and not planes:
        shapes = ", ".join(str(part.shape) for part in parts[:3])
        raise ValueError(
            f"it holds {len(parts)} separate images, such as {shapes}; save each to its own file"
        )
    return parts


def _as_displayed(pixels: HostArray, axes: str, tiff: TiffFile, page: TiffPage) -> tuple[HostArray, str]:
    """Turn palettes and inks into light. In a microscope's file, these only colour the measurements."""
    # tifffile marks every boolean array as white on zero.
    if tiff.is_imagej or tiff.is_ome or (tiff.is_shaped and pixels.dtype == bool):
        return pixels, axes
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return page.colormap.T[pixels.astype(np.uint16)], f"{axes}S"
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return (-pixels if pixels.dtype.kind == "f" else ~pixels), axes
    if page.photometric == PHOTOMETRIC.SEPARATED and page.samplesperpixel == 4:
        colour, black = np.split((~pixels).astype(np.float32), [3], axes.index("S"))
        return colour * black / np.iinfo(pixels.dtype).max, axes
    return pixels, axes


def _axis_names(axes: str, shape: tuple[int, ...], tiff: TiffFile) -> str:
    """Translate tifffile's letters. Those that a writer may have guessed from the shape are unknown."""
    sizes = dict(zip(axes, shape, strict=True))
    described: dict[str, Any] = (tiff.shaped_metadata or [{}])[0]
    if described and "axes" not in described:
        if "SYX" in axes:
            return UNKNOWN * (len(axes) - 2) + "YX"
        if 1 < sizes["X"] <= MOST_CHANNELS_GUESSED:
            return UNKNOWN * len(axes)
    if axes == "CYX" and sizes["C"] > MOST_UNNAMED_CHANNELS and not _names_channels(tiff):
        return f"{UNKNOWN}YX"
    names = "".join("C" if axis == "S" else axis if axis in "TZYXC" else UNKNOWN for axis in axes)
    pages = [index for index, axis in enumerate(axes) if axis in "IQ" and shape[index] > 1]
    if len(pages) == 1 and "Z" not in names:
        return f"{names[: pages[0]]}Z{names[pages[0] + 1 :]}"
    return names


def _names_channels(tiff: TiffFile) -> bool:
    if tiff.is_ome:
        return any("Name" in channel for channel in ome_pixels(tiff).get("Channel", []))
    return not tiff.is_imagej or "Labels" in (tiff.imagej_metadata or {})


def _has_alpha(pixels: HostArray, axes: str, page: TiffPage) -> bool:
    """Writers call any fourth channel alpha, so believe it only if most of what shows is fully opaque."""
    if "S" not in axes or not page.extrasamples or page.extrasamples[-1] not in _ALPHAS:
        return False
    opaque = np.iinfo(pixels.dtype).max if pixels.dtype.kind in "ui" else 1
    opacity = pixels.take(-1, axes.index("S"))
    return bool(2 * np.count_nonzero(opacity == opaque) > np.count_nonzero(opacity))
