"""Bringing a file that was drawn on an image, or made from it, onto that image's grid."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..backends.protocol import HostArray
from ..image.arrays import is_chunked
from .axes import UNKNOWN, Stored, arrange
from .filing import in_order_of_position, turned_like
from .folders import visible_files
from .formats import NPY, input_format, is_dicom, is_store
from .image import Image
from .orientation import onto
from .reading import blaming, decode, find_positions
from .request import Request
from .stacks import decode_stack, numbered_files


@dataclass(frozen=True, eq=False)
class Layer:
    """It has the shape of the image, or of one of its frames."""

    colours: Any
    """With a last axis of channels, and 0 where data are missing. Lazy only if the image is too."""
    opacity: HostArray | None
    """Set if some pixels are less opaque than others."""
    indices: HostArray | None
    """Each pixel's place in the palette, if there is one."""
    lossy: bool
    note: str | None


def read_layer(path: Path, image: Image, max_pixels: int, position: int | str | None = None) -> Layer:
    """`position` counts only if the file has several."""
    request = Request(max_pixels, position if len(find_positions(path)) > 1 else None, is_hint=True)
    if path.is_dir() and not is_store(path) and not any(map(is_dicom, visible_files(path))):
        files = numbered_files(path)
        is_frames = image.is_series and len(files) == image.shape[0]
        stored = decode_stack(files, "T" if is_frames else "Z", request)
    else:
        stored = decode(path, request)
    is_array = input_format(path) is NPY

    with blaming(path):
        colours, indices = _on_grid(stored, image, is_array), None
        if stored.indices is not None:
            geometry = replace(stored.geometry, axes=stored.geometry.axes[: stored.indices.ndim])
            indices = _on_grid(Stored(stored.indices, geometry), image, is_array)[..., 0]
        if not is_chunked(colours):
            colours = np.ma.filled(colours, 0)
        elif stored.alpha is not None or not is_chunked(image.pixels):
            colours = np.ma.filled(colours.compute(), 0)
    opacity = None
    if stored.alpha is not None:
        colours, opacity = colours[..., :-1], colours[..., -1]
        opacity = None if opacity.min() == opacity.max() > 0 else opacity
    return Layer(colours, opacity, indices, stored.lossy, stored.note)


def _on_grid(stored: Stored, image: Image, is_array: bool) -> Any:
    """With a last axis of channels. An NPY array goes with the image's array, and not with its file."""
    shapes = {image.shape: image.geometry.axes, image.shape[image.is_series :]: image.geometry.spatial_axes}
    squeezed = tuple(size for size in stored.pixels.shape if size > 1)
    if UNKNOWN in stored.geometry.axes and squeezed in shapes and stored.alpha is None:
        layer = stored.pixels.reshape(squeezed)[..., None]
    else:
        hint = arrange(replace(stored, alpha=None))
        layer = hint.pixels if hint.channel_axis else hint.pixels[..., None]
        layer = onto(layer, hint.geometry, image.geometry)
    axes = image.geometry.axes[1 - layer.ndim :]
    if not is_array and len(axes) == layer.ndim - 1:
        plane = tuple(image.shape[image.geometry.axes.index(axis)] for axis in "YX")
        layer = turned_like(layer, axes, stored.geometry.filing, image.geometry.filing, plane)
    if (shape := layer.shape[:-1]) not in shapes:
        turned = ", so it is turned or transposed" if shape[::-1] in shapes else ""
        raise ValueError(f"its shape is {shape} and the image's is {image.shape}{turned}")
    if is_array or stored.geometry.affine is not None:
        return layer
    return in_order_of_position(layer, shapes[shape], image.geometry.filing)
