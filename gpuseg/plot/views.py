"""Turning an image and its mask into flat views that a screen can show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backends import select_backend
from ..backends.protocol import HostArray
from ..checks import check_spacing
from ..image.arrays import exact_float, readable
from ..results.objects import Objects
from ..results.partition import Partition

OUTLINE_COLOUR = (255, 32, 176)
REGION_COLOURS = np.array(
    [
        (31, 119, 255),
        (255, 140, 0),
        (30, 190, 90),
        OUTLINE_COLOUR,
        (255, 225, 25),
        (0, 215, 215),
        (150, 90, 255),
        (220, 30, 30),
    ],
    np.uint8,
)
CLIPPED_PERCENT = 0.2


@dataclass(frozen=True, eq=False)
class View:
    """One plane of an image."""

    colours: HostArray
    """``(rows, columns, 3)``, uint8."""
    labels: HostArray
    """0 for no object."""
    palette: HostArray
    """A colour for each label in turn, and again from the start."""
    spacing: tuple[float, ...]
    title: str = ""

    def colour_of(self, labels: HostArray) -> HostArray:
        return self.palette[(labels - 1) % len(self.palette)]


def on_host(array: Any, name: str) -> HostArray:
    return readable(array, name, select_backend("numpy"))


def with_channels_last(image: Any, shape: tuple[int, ...]) -> HostArray:
    """The image with a mask's `shape` and then channels. Masked pixels stay masked."""
    pixels = image if np.ma.is_masked(image) else on_host(image, "image")
    if pixels.shape == shape:
        return pixels[..., None]
    for axis in reversed(range(pixels.ndim)):
        if (moved := np.moveaxis(pixels, axis, -1)).shape[:-1] == shape:
            return moved
    raise ValueError(f"image has shape {pixels.shape}, which does not go with a mask of shape {shape}")


def with_nan_for_masked(pixels: HostArray) -> HostArray:
    return np.ma.filled(pixels.astype(exact_float(pixels.dtype)), np.nan)


def mask_of(result: Any) -> HostArray:
    """The mask of a `Result` or a `State`, or a mask itself."""
    is_array = hasattr(result, "shape") or not hasattr(result, "mask")
    mask = on_host(result if is_array else result.mask, "mask") != 0
    if mask.ndim not in (2, 3):
        raise ValueError(f"mask must have 2 or 3 dimensions, but its shape is {mask.shape}")
    return mask


def labels_of(result: Any) -> HostArray:
    """Those of `Objects`, a `Partition` or an array of integers, or else 1 for the `mask_of` it."""
    if isinstance(result, Objects | Partition):
        result = result.labels
    mask = mask_of(result)
    if hasattr(result, "shape") and (labels := on_host(result, "labels")).dtype.kind in "ui":
        # Numbers that could not count objects are only a way to write true.
        return (
            labels.astype(np.int32)
            if 0 <= labels.min() <= labels.max() <= labels.size
            else mask.astype(np.int32)
        )
    return mask.astype(np.int32)


def palette_for(result: Any) -> HostArray:
    return REGION_COLOURS if isinstance(result, Partition) else np.array([OUTLINE_COLOUR], np.uint8)


def views_of(
    image: Any, result: Any, spacing: Sequence[float] | None = None, at: Sequence[int] | None = None
) -> list[View]:
    """The image itself, or a volume's slice across each axis, by default through the point `fullest`."""
    labels, palette = labels_of(result), palette_for(result)
    pixels = with_channels_last(image, labels.shape)
    steps = check_spacing(getattr(result, "spacing", None) if spacing is None else spacing, labels.ndim)
    if labels.ndim == 2:
        return [View(_colours([pixels])[0], labels, palette, steps)]
    # Regions fill every slice, so for them the middle one is shown.
    point = fullest((labels > 0) & (len(palette) == 1)) if at is None else _checked_point(at, labels.shape)
    planes = _colours([pixels.take(index, axis) for axis, index in enumerate(point)])
    return [
        View(
            plane,
            labels.take(index, axis),
            palette,
            steps[:axis] + steps[axis + 1 :],
            f"axis {axis}, slice {index}",
        )
        for axis, (index, plane) in enumerate(zip(point, planes, strict=True))
    ]


def fullest(mask: HostArray) -> list[int]:
    """Along each axis, the slice that holds most of the object, or the middle one if there is none."""
    areas = [np.moveaxis(mask, axis, 0).sum(axis=tuple(range(1, mask.ndim))) for axis in range(mask.ndim)]
    return [int(area.argmax()) if area.any() else len(area) // 2 for area in areas]


def _checked_point(at: Sequence[int], shape: tuple[int, ...]) -> list[int]:
    if np.shape(at) != (3,) or not all(-size <= index < size for index, size in zip(at, shape, strict=True)):
        raise ValueError(f"at must give a slice across each axis of the shape {shape}, not {at!r}")
    return [int(index) % size for index, size in zip(at, shape, strict=True)]


def _colours(planes: Sequence[HostArray]) -> list[HostArray]:
    """A photograph as it is, and anything else stretched, all planes alike."""
    channels = planes[0].shape[-1]
    if planes[0].dtype == np.uint8 and channels in (3, 4):
        return [np.ma.filled(plane[..., :3], 0) for plane in planes]
    planes = [_in_three_channels(with_nan_for_masked(plane)) for plane in planes]
    values = np.concatenate([plane[np.isfinite(plane)] for plane in planes]).astype(float)
    low, high = np.percentile(values, [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT]) if values.size else (0, 1)
    if values.size and low == high:
        low, high = values.min(), values.max()
    shares = (np.nan_to_num((plane - low) / (high - low or 1)).clip(0, 1) for plane in planes)
    return [(255 * share).round().astype(np.uint8) for share in shares]


def _in_three_channels(plane: HostArray) -> HostArray:
    """A fourth channel may be opacity, and is left out. More than four share the three colours."""
    channels = plane.shape[-1]
    if channels > 4:
        return np.stack([band.mean(axis=-1) for band in np.array_split(plane, 3, axis=-1)], axis=-1)
    return plane[..., {1: [0, 0, 0], 2: [0, 1, 0]}.get(channels, [0, 1, 2])]
