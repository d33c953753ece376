"""The images of File > Open Sample. All are generated, so none needs a download."""

from typing import Any, TypeAlias

import numpy as np
from scipy import ndimage

from .. import datasets
from ..backends.protocol import HostArray

Sample: TypeAlias = list[tuple[HostArray, dict[str, Any], str]]


def invisible_object() -> Sample:
    return [(datasets.invisible_object()[0], {"name": "invisible object"}, "image")]


def nuclei() -> Sample:
    """With two things to correct: the nucleus in the middle is faint, and a streak of debris is bright."""
    rng, (rows, columns) = np.random.default_rng(0), np.indices((280, 360))
    image = np.zeros(rows.shape)
    for row, column in np.ndindex(3, 5):
        centre = np.array([45 + 72 * row, 44 + 68 * column]) + rng.uniform(-9, 9, 2)
        height, width = rng.uniform(15, 24, 2)
        inside = np.hypot((rows - centre[0]) / height, (columns - centre[1]) / width) < 1
        image[inside] = 0.09 if (row, column) == (1, 2) else rng.uniform(0.7, 1)
    image[np.hypot((rows - 248 + (columns - 180) / 8) / 7, (columns - 180) / 55) < 1] = 0.9
    return [(_photographed(image, rng), {"name": "nuclei", "scale": (0.5, 0.5), "units": "um"}, "image")]


def volume() -> Sample:
    image = datasets.noisy_object((48, 96, 96))[0]
    return [(image, {"name": "volume", "scale": (2, 1, 1), "axis_labels": ("z", "y", "x")}, "image")]


def time_lapse() -> Sample:
    rng, (rows, columns) = np.random.default_rng(0), np.indices((128, 192))
    frames = [
        _photographed(np.hypot(rows - 64, abs(columns - 96) - 3.5 * time) < 26 - time / 2, rng)
        for time in range(12)
    ]
    return [(np.stack(frames), {"name": "dividing cell", "axis_labels": ("t", "y", "x")}, "image")]


def _photographed(scene: HostArray, rng: np.random.Generator) -> HostArray:
    blurred = ndimage.gaussian_filter(scene.astype("float32"), 1)
    return blurred + 0.05 * rng.standard_normal(scene.shape, np.float32)
