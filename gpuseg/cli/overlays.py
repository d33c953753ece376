"""The picture that ``--overlay`` saves."""

import math
from dataclasses import replace
from typing import Any

from ..backends.protocol import HostArray
from ..image.arrays import is_chunked
from ..io.orientation import for_display
from ..plot import overlay
from .findings import Finding
from .scenes import Scene
from .wrapping import for_drawing

MOST_SHOWN = 1 << 24
"""A lazy image is thinned to this many pixels."""


def picture_of(scene: Scene, index: int, finding: Finding) -> HostArray:
    """One frame of the scene, with the outline of each object or region if they are numbered."""
    layer = finding.layer(with_objects=True)
    geometry, pixels = scene.image.geometry, scene.image.frames[index]
    steps = list(scene.spacing)
    if is_chunked(pixels):
        strides = _strides(layer.shape, scene.spacing)
        pixels, layer = (_thinned(array, strides) for array in (pixels, layer))
        steps = [step * stride for step, stride in zip(steps, strides, strict=True)]
    geometry = replace(geometry, steps=dict(zip(geometry.spatial_axes, steps, strict=True)))
    pixels, spacing = for_display(pixels, geometry)
    return overlay(pixels, for_drawing(for_display(layer, geometry)[0], spacing, finding.regions is not None))


def _strides(shape: tuple[int, ...], spacing: tuple[float, ...]) -> list[int]:
    """The finest axis is thinned first."""
    strides = [1] * len(shape)
    while (
        math.prod(math.ceil(size / stride) for size, stride in zip(shape, strides, strict=True)) > MOST_SHOWN
    ):
        strides[min(range(len(shape)), key=lambda axis: strides[axis] * spacing[axis])] += 1
    return strides


def _thinned(array: Any, strides: list[int]) -> HostArray:
    part = array[tuple(slice(None, None, stride) for stride in strides)]
    return part.compute() if is_chunked(part) else part
