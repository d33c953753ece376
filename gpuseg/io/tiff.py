"""Plain, ImageJ and OME TIFF, through tifffile."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, imwrite

from ..image.arrays import is_chunked
from .axes import MOST_UNNAMED_CHANNELS, RGB, UNKNOWN, Stored, transposed
from .choices import choose, listed
from .image import Geometry
from .request import Request
from .tiff_geometry import geometry_of, ome_image, tags_for
from .tiff_parts import parts_of
from .tiff_values import interpreted

_LOST_PAGES = re.compile("is missing|are zeroed|corrupted (file|tag list)|page offset|offset to page")


def position_names(path: Path) -> list[str]:
    with _refusing_lost_pages(), TiffFile(path) as tiff:
        return [part.name for part in parts_of(tiff)]


def read(path: Path, request: Request) -> Stored:
    with _refusing_lost_pages(), TiffFile(path) as tiff:
        parts = parts_of(tiff)
        names = [part.name for part in parts]
        if request.position is None and len(parts) > 1:
            raise ValueError(f"it holds {len(parts)} separate images; choose a position from {listed(names)}")
        part = parts[choose(request.position or 0, names, "position")]
        page, index = part.series[0].keyframe, tiff.series.index(part.series[0])
        request.check_size(size for _, size in part.sizes)
        pixels, axes = part.decode(tiff), "".join(axis for axis, _ in part.sizes)
        stored = interpreted(Stored(pixels, Geometry(axes)), tiff, page, request.is_hint)
        ome, imagej = ome_image(tiff, index), tiff.imagej_metadata or {}
        sizes = dict(zip(stored.geometry.axes, stored.pixels.shape, strict=True))
        channels = _channel_names(ome, imagej, sizes)
        described = (tiff.shaped_metadata or [{}] * len(tiff.series))[index]
        is_guess = bool(tiff.is_imagej or tiff.is_ome) and not any(channels)
        letters = _axis_names(stored.geometry.axes, stored.pixels.shape, described, is_guess)
        is_colour = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
        return replace(
            stored,
            geometry=geometry_of(tiff, page, ome, letters),
            lossy=page.compression == COMPRESSION.JPEG,
            channel_names=RGB if is_colour else channels,
            note=ome.get("Description") or imagej.get("Info"),
        )


def write(path: Path, labels: Any, geometry: Geometry, note: str | None) -> None:
    planes, axes = transposed(labels, geometry.axes, "TZYX")
    # ImageJ's own layout has no 32-bit integers, and no room for a mask that may pack to over 4 GB.
    is_huge = planes.nbytes > 2**35
    ome = ".ome" in path.suffixes or planes.dtype == np.uint32 or is_huge
    tags = tags_for(geometry, axes, ome)
    tags.update(shape=planes.shape, dtype=planes.dtype, bigtiff=is_huge)
    if note:
        tags["metadata"]["Description" if ome else "Info"] = note
    pages = _pages(planes) if is_chunked(planes) else planes
    imwrite(path, pages, photometric="minisblack", compression="zlib", **tags)


def _pages(planes: Any) -> Iterator[Any]:
    """Those of a Dask array, which is computed one layer of blocks at a time."""
    if planes.ndim == 2:
        yield planes.compute()
    elif planes.ndim == 3:
        for index in range(planes.numblocks[0]):
            yield from planes.blocks[index].compute()
    else:
        for volume in planes:
            yield from _pages(volume)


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


def _axis_names(axes: str, shape: tuple[int, ...], described: dict[str, Any], may_guess: bool) -> str:
    """Translate tifffile's letters. Those that a writer may have guessed from the shape are unknown.

    Unless told, tifffile saves the last axis as columns, and a stack for ImageJ or OME as channels.
    """
    sizes = dict(zip(axes, shape, strict=True))
    if "axes" not in described:
        if described and "SYX" in axes:
            return UNKNOWN * (len(axes) - 2) + "YX"
        if len(axes) > 2 and axes.endswith("X") and 1 < sizes["X"] <= MOST_UNNAMED_CHANNELS:
            return UNKNOWN * len(axes)
    if axes == "CYX" and sizes["C"] > MOST_UNNAMED_CHANNELS and may_guess:
        return f"{UNKNOWN}YX"
    names = "".join("C" if axis == "S" else axis if axis in "TZYXC" else UNKNOWN for axis in axes)
    pages = [index for index, axis in enumerate(axes) if axis in "IQ" and shape[index] > 1]
    if len(pages) == 1 and "Z" not in names:
        return f"{names[: pages[0]]}Z{names[pages[0] + 1 :]}"
    return names


def _channel_names(ome: dict[str, Any], imagej: dict[str, Any], sizes: dict[str, int]) -> tuple[str, ...]:
    """ImageJ labels each plane, with the channels running fastest."""
    channels = ome.get("Pixels", {}).get("Channel", [])
    names = [channel.get("Name", "") for channel in ([channels] if isinstance(channels, dict) else channels)]
    labels = np.atleast_1d(imagej.get("Labels", []))[: sizes.get("C", 1)]
    return tuple(str(name).partition("\n")[0] for name in names or labels)
