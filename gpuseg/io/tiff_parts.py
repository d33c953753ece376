"""Which of a TIFF's pages make up its images."""

import re

from tifffile import TiffFile, TiffPageSeries

_NOT_THE_SPECIMEN = re.compile("thumbnail|preview|(label|macro|overview)( image)?", re.IGNORECASE)


def images_in(tiff: TiffFile) -> list[list[TiffPageSeries]]:
    """Each is one series, or the planes that were appended one by one. Thumbnails are left out."""
    if not tiff.series:
        raise ValueError("it holds no image")
    largest = max(tiff.series, key=lambda series: series.keyframe.size)
    parts = [series for series in tiff.series if series is largest or not _is_thumbnail(series, largest)]
    are_planes = all(part.shape == parts[0].keyframe.shape and not part.name for part in parts)
    return [parts] if are_planes and not tiff.is_ome else [[part] for part in parts]


def _is_thumbnail(series: TiffPageSeries, largest: TiffPageSeries) -> bool:
    """It is flagged or named as one, or it is one small plane with the picture's proportions or in 8 bits."""
    page, full = series.keyframe, largest.keyframe
    if page.is_reduced or _NOT_THE_SPECIMEN.fullmatch(series.name):
        return True
    scale = page.imagewidth / full.imagewidth
    is_small = series.size == page.size and max(scale, page.imagelength / full.imagelength) <= 0.5
    is_rendered = page.dtype == "uint8" and (page.dtype, page.photometric) != (full.dtype, full.photometric)
    return is_small and (is_rendered or abs(page.imagelength - scale * full.imagelength) <= 1)
