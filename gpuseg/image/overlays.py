"""A scale bar that has been burnt into a picture, and its caption."""

from collections.abc import Callable

import numpy as np

from ..backends.protocol import HostArray

LEAST_ASPECT = 4
MARGIN = 0.25
"""A bar lies within this share of the top or the bottom."""
MOST_SHARE = 0.02
"""If more of the picture is as white or as black, it is saturated, and the bar looks like one more object."""


def find_scale_bar(rows: HostArray, holding: Callable[[HostArray], HostArray]) -> HostArray | None:
    """Its mask, if a solid bar holds the image's greatest or least values.

    `rows` is a stack of a few points of each row, and `holding` gives the mask of the pixels of one value.
    """
    rows = np.where(np.isfinite(rows), rows, np.nan)
    near_end = abs(np.linspace(-1, 1, rows.shape[1])) > 1 - 2 * MARGIN
    for extreme in np.fmax, np.fmin:
        value = extreme.reduce(rows[..., 1:-1] if rows.shape[2] > 2 else rows, axis=(1, 2), keepdims=True)
        hits = (rows == value).all(0)
        pairs = hits[1:, 1:] & hits[1:, :-1] & hits[:-1, 1:] & hits[:-1, :-1]
        is_suspect = pairs[near_end[1:]].any() and hits.mean() < MOST_SHARE
        if is_suspect and (bar := _bar_with_caption(holding(value), near_end)) is not None:
            return bar
    return None


def _bar_with_caption(flat: HostArray, near_end: HostArray) -> HostArray | None:
    from scipy import ndimage

    pieces, _ = ndimage.label(flat)
    for number, (rows, columns) in enumerate(ndimage.find_objects(pieces), 1):
        height, length = rows.stop - rows.start, columns.stop - columns.start
        is_bar = height > 1 and LEAST_ASPECT * height <= length < flat.shape[1] and near_end[rows].all()
        if is_bar and (pieces[rows, columns] == number).all():
            near = tuple(slice(max(s.start - length // 2, 0), s.stop + length // 2) for s in (rows, columns))
            overlay = np.zeros_like(flat)
            overlay[near] = flat[near]
            # Letters are smoothed at their rims.
            return ndimage.maximum_filter(overlay, 3)
    return None
