"""Banding too faint to be levelled. It still ties each line's pixels together, as a faint object would."""

import math
from dataclasses import replace

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, HostArray
from ..image.picture import Picture, measured_once
from ..image.profiles import is_white
from ..image.summaries import FAR_OUT, middle

LEAST_BANDING = 0.1
"""Of the mean squared step along the lines. So much counts, however short they are."""
FEWEST_LINES = 32


@measured_once
def without_banding(picture: Picture) -> Picture | None:
    """With each line's mean taken off. None unless those means are noise, and more than the pixels' own."""
    neighbourhoods = picture.image_sample.neighbourhoods
    squares = np.square(neighbourhoods[1:] - neighbourhoods[0]).sum(1)
    known = (~np.isnan(squares)).sum(1)
    squares = np.nansum(squares, 1) / np.maximum(known, 1)
    along = squares[known > 0].min(initial=np.inf)
    for axis in np.argsort(-squares).tolist():
        by_chance = 2 * picture.shape[axis] / math.prod(picture.shape)
        if plain := _less_line_means(picture, axis, along * min(by_chance, LEAST_BANDING)):
            return plain
    return None


def _less_line_means(picture: Picture, axis: int, least: float) -> Picture | None:
    if picture.shape[axis] < FEWEST_LINES:
        return None
    backend = picture.backend
    line = tuple(1 if other == axis else size for other, size in enumerate(picture.shape))
    offsets = backend.to_host(backend.pool(picture.brightness, picture.labels, line)).ravel()
    offsets = offsets[offsets != 0]  # Of a line in which nothing counts.
    if len(offsets) < FEWEST_LINES or not _is_noise(offsets, least):
        return None
    means = backend.pool(picture.image, picture.labels, line)
    image = (picture.image - means) * picture.counted
    plain = replace(picture, image_sample=picture.sample(image), measurements={})
    vars(plain)["image"] = image  # No search reads the raw values.
    return plain


def _is_noise(offsets: HostArray, least: float) -> bool:
    """Whether they are white and about Gaussian, beside any ramp, with a mean squared step over `least`."""
    lines = np.linspace(-1, 1, len(offsets))
    rest = offsets - np.polyval(np.polyfit(lines, offsets, 2), lines)
    deviation = middle(np.abs(np.diff(rest))) / MEDIAN_NORMAL_DIFFERENCE
    if 2 * deviation**2 <= least or np.abs(rest).max() > FAR_OUT * deviation:
        return False
    return is_white(rest)
