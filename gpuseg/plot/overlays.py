"""The outline over the image as plain pixels, with no need of matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import PIL.Image
from scipy.ndimage import binary_dilation

from ..backends.protocol import HostArray
from .views import OUTLINE_COLOUR, View, views_of

SHORTEST_SIDE, LONGEST_SIDE = 512, 2048
"""The limits, in screen pixels, of the image's longest side."""
GUTTER = 8
TINT = 0.15


def overlay(image: Any, result: Any, *, spacing: Sequence[float] | None = None) -> HostArray:
    """Draw the object's outline over the image, and tint its inside.

    A volume gives three orthogonal slices side by side, each where the object is largest. The picture
    has square pixels, and the image's longest side takes from 512 to 2048 of them.

    Parameters
    ----------
    image : array
        2D or 3D, with or without channels.
    result : Result or array of bool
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
    longest = max(np.multiply(view.mask.shape, view.spacing).max() for view in views)
    scale = np.clip(longest / finest, SHORTEST_SIDE, LONGEST_SIDE) / longest
    return side_by_side([_outlined(view, scale) for view in views])


def side_by_side(pictures: Sequence[HostArray]) -> HostArray:
    height = max(len(picture) for picture in pictures)
    padded = [np.pad(picture, [(0, height - len(picture)), (0, GUTTER), (0, 0)]) for picture in pictures]
    return np.hstack(padded)[:, :-GUTTER]


def _outlined(view: View, scale: float) -> HostArray:
    rows, columns = (max(round(side * scale), 1) for side in np.multiply(view.mask.shape, view.spacing))

    def resized(array: HostArray) -> HostArray:
        return np.array(PIL.Image.fromarray(array).resize((columns, rows), PIL.Image.Resampling.BOX))

    picture, mask = resized(view.colours), resized(view.mask * np.uint8(255)) > 0
    picture[mask] = (1 - TINT) * picture[mask] + TINT * np.array(OUTLINE_COLOUR)
    # Outside the object, so that a small one stays visible.
    thickness = max(1, max(rows, columns) // SHORTEST_SIDE)
    picture[binary_dilation(mask, np.ones((3, 3)), iterations=thickness) & ~mask] = OUTLINE_COLOUR
    return picture
