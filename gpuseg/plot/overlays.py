"""The outline over the image as plain pixels, with no need of matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import PIL.Image
from scipy.ndimage import maximum_filter

from ..backends.protocol import HostArray
from .views import View, views_of

SHORTEST_SIDE, LONGEST_SIDE = 512, 2048
"""The limits, in screen pixels, of the image's longest side."""
GUTTER = 8
TINT, REGION_TINT = 0.15, 0.35


def overlay(image: Any, result: Any, *, spacing: Sequence[float] | None = None) -> HostArray:
    """Draw the outline of each object or region over the image, and tint its inside.

    A volume gives three orthogonal slices side by side, each where the object is largest. The picture
    has square pixels, and the image's longest side takes from 512 to 2048 of them.

    Parameters
    ----------
    image : array
        2D or 3D, with or without channels.
    result : Result, Objects, Partition or array of bool
    spacing : sequence of float, optional
        By default that of `result`.

    Returns
    -------
    array of uint8, of shape (rows, columns, 3)

    Examples
    --------
    >>> import gpuseg
    >>> overlay(*gpuseg.datasets.noisy_object((128, 256))).shape
    (256, 512, 3)
    """
    views = views_of(image, result, spacing)
    finest = min(min(view.spacing) for view in views)
    longest = max(np.multiply(view.labels.shape, view.spacing).max() for view in views)
    scale = np.clip(longest / finest, SHORTEST_SIDE, LONGEST_SIDE) / longest
    return side_by_side([_outlined(view, scale) for view in views])


def side_by_side(pictures: Sequence[HostArray]) -> HostArray:
    height = max(len(picture) for picture in pictures)
    padded = [np.pad(picture, [(0, height - len(picture)), (0, GUTTER), (0, 0)]) for picture in pictures]
    return np.hstack(padded)[:, :-GUTTER]


def _outlined(view: View, scale: float) -> HostArray:
    rows, columns = (max(round(side * scale), 1) for side in np.multiply(view.labels.shape, view.spacing))

    def resized(array: HostArray) -> HostArray:
        return np.array(PIL.Image.fromarray(array).resize((columns, rows), PIL.Image.Resampling.BOX))

    picture, labels = resized(view.colours), _resized_labels(view.labels, (rows, columns))
    inside, size = labels > 0, 2 * max(1, max(rows, columns) // SHORTEST_SIDE) + 1
    tint = TINT if len(view.palette) == 1 else REGION_TINT
    picture[inside] = (1 - tint) * picture[inside] + tint * view.colour_of(labels[inside])
    # Outside each object, so that a small one stays visible; and between two, on the earlier.
    nearby = maximum_filter(labels, size)
    picture[nearby > labels] = view.colour_of(nearby[nearby > labels])
    return picture


def _resized_labels(labels: HostArray, shape: tuple[int, int]) -> HostArray:
    """Where pixels merge, the greatest label shows, so that no object is lost."""
    for axis, size in enumerate(shape):
        starts = (np.arange(size) + 0.5 * (size > labels.shape[axis])) * labels.shape[axis] // size
        labels = np.maximum.reduceat(labels, starts.astype(int), axis)
    return labels
