"""Which of a TIFF's pages make up its images."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from tifffile import TiffFile, TiffPageSeries

from ..backends.protocol import HostArray

_NOT_THE_SPECIMEN = re.compile("thumbnail|preview|(label|macro|overview)( image)?", re.IGNORECASE)
_OF_POSITIONS = "RPM"
"""tifffile's letters for the regions, positions and tiles of Micro-Manager's and Zeiss's files."""


@dataclass(frozen=True)
class Part:
    """One image."""

    series: list[TiffPageSeries]
    """One, or the planes that were appended one by one."""
    place: tuple[int, ...] = ()
    """Its index along each of the series's axes of positions."""

    @property
    def name(self) -> str:
        return "" if self.place else self.series[0].name

    @property
    def sizes(self) -> list[tuple[str, int]]:
        """The letter and the length of each axis."""
        own = zip(self.series[0].axes, self.series[0].shape, strict=True)
        planes = [("I", len(self.series))] if len(self.series) > 1 else []
        return planes + [(axis, size) for axis, size in own if axis not in _OF_POSITIONS]

    def decode(self, tiff: TiffFile) -> HostArray:
        first, shape = self.series[0], [size for _, size in self.sizes]
        if len(self.series) > 1:
            return np.stack([plane.asarray() for plane in self.series])
        if not self.place:
            return first.asarray()
        place, leading = iter(self.place), first.ndim - first.keyframe.ndim
        chosen: Any = tuple(
            next(place) if axis in _OF_POSITIONS else slice(None) for axis in first.axes[:leading]
        )
        pages = np.arange(len(first)).reshape(first.shape[:leading])[chosen]
        return tiff.asarray(np.ravel(pages).tolist(), series=first).reshape(shape)


def parts_of(tiff: TiffFile) -> list[Part]:
    """Thumbnails are left out. So are the positions that OME metadata list and other files hold."""
    if not tiff.series:
        raise ValueError("it holds no image")
    own = [series for series in tiff.series if _begins_in(series, tiff)] or tiff.series
    largest = max(own, key=lambda series: series.keyframe.size)
    kept = [series for series in own if series is largest or not _is_thumbnail(series, largest)]
    if not tiff.is_ome and all(one.shape == kept[0].keyframe.shape and not one.name for one in kept):
        return [Part(kept)]
    return [Part([series], place) for series in kept for place in _places(series)]


def _begins_in(series: TiffPageSeries, tiff: TiffFile) -> bool:
    return (page := series[0]) is not None and page.parent is tiff


def _places(series: TiffPageSeries) -> list[tuple[int, ...]]:
    sizes = zip(series.axes, series.shape, strict=True)
    return list(np.ndindex(*(size for axis, size in sizes if axis in _OF_POSITIONS)))


def _is_thumbnail(series: TiffPageSeries, largest: TiffPageSeries) -> bool:
    """It is flagged or named as one, or it is one small plane with the picture's proportions or in 8 bits."""
    page, full = series.keyframe, largest.keyframe
    if page.is_reduced or _NOT_THE_SPECIMEN.fullmatch(series.name):
        return True
    scale = page.imagewidth / full.imagewidth
    is_small = series.size == page.size and max(scale, page.imagelength / full.imagelength) <= 0.5
    is_rendered = page.dtype == "uint8" and (page.dtype, page.photometric) != (full.dtype, full.photometric)
    return is_small and (is_rendered or abs(page.imagelength - scale * full.imagelength) <= 1)
