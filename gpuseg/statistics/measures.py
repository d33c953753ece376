"""Summary numbers of an image, for choosing a model and a start."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, Array, Tally
from ..image.picture import Picture, measured_once
from ..image.summaries import BEYOND_CHANCE, Steps
from .moments import mean_difference

WHITE_GRAIN = 0.3
"""An image whose `grain` is higher is mostly noise."""


@measured_once
def measure_steps(picture: Picture) -> Steps:
    return picture.image_sample.steps


def grain(picture: Picture) -> float:
    """The share of the variance between neighbours: 1 for white noise, under 0.2 for photographs."""
    return measure_steps(picture).mean_square / 2


def noise(picture: Picture) -> float:
    """The deviation of each channel's noise, if that is white."""
    return measure_steps(picture).median / MEDIAN_NORMAL_DIFFERENCE / math.sqrt(len(picture.image))


def neighbours_agree(picture: Picture, mixture: tuple[float, ...]) -> bool:
    """Whether neighbours share a side of the mean too often. This shows what is too fine for blocks."""
    values = picture.image_sample.mixed(mixture)
    known = ~np.isnan(values[1:] + values[0])
    if not known.any():
        return False
    above = values > np.nanmean(values[0])
    first, second = np.broadcast_to(above[0], known.shape)[known], above[1:][known]
    expected = first.sum() * second.mean()
    deviation = math.sqrt(expected * (1 - first.mean()) * (1 - second.mean()) + 1)
    return bool((first & second).sum() - expected > BEYOND_CHANCE * deviation)


class Figure(NamedTuple):
    """How a mask stands in its image."""

    thickness: float
    """Its area over its boundary's faces: 0.4 of a disc's radius, or half a line's width."""
    contrast: float
    """The distance between the means of its two sides."""


def measure_figure(picture: Picture, mask: Array) -> Figure:
    tally, moments = picture.download(
        picture.tally_of(mask), picture.backend.moments(picture.image, mask, picture.labels)
    )
    contrast = np.sqrt(np.square(mean_difference(moments)).sum(axis=-1))
    area = moments[..., 0, 0, 0]
    return Figure(area / np.maximum(Tally(*tally.T).energy, 1), contrast)
