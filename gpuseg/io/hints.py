"""Reading masks and seeds, however they were saved, onto an image's grid."""

from os import PathLike
from pathlib import Path

import numpy as np

from ..backends.protocol import HostArray, Label
from .axes import UNKNOWN, arrange
from .image import Image
from .limits import MAX_PIXELS
from .orientation import onto
from .reading import blaming, decode


def read_mask(path: str | PathLike[str], image: Image, *, max_pixels: int = MAX_PIXELS) -> HostArray:
    """Read an ``init`` or ``roi`` for an image. Pixels that are neither black nor transparent are marked.

    Parameters
    ----------
    path : path
        In any format that `read` takes, saved as 0/1, 0/255, labels, colour or paint on a clear layer.
    image : Image
        What the mask was drawn on.
    max_pixels : int
        As in `read`.

    Returns
    -------
    array of bool
        With the shape of `image`, or of one of its frames.
    """
    layer, lossy = _read_layer(Path(path), image, max_pixels)
    values, clear = abs(np.ma.getdata(layer)).max(axis=-1), np.ma.getmaskarray(layer).any(axis=-1)
    painted = values[~clear]
    if clear.any() and not painted.any():
        return np.asarray(~clear)
    if lossy:
        return values > values.max() / 2
    levels = np.unique(painted)
    if values.dtype.kind == "f" and (levels != levels.round()).any() and np.count_nonzero(levels > 0) > 1:
        raise ValueError(f"{path}: its values are graded, so it has no clear inside; threshold it")
    if len(levels) > 1 and levels[0] > 0 and not clear.any():
        raise ValueError(f"{path}: every pixel is marked; the unmarked ones must be 0, black or transparent")
    return (values > 0) & ~clear


def read_seeds(path: str | PathLike[str], image: Image, *, max_pixels: int = MAX_PIXELS) -> HostArray:
    """Read ``seeds`` for an image: 1 for object, 2 for background and 0 for unknown.

    A file with only one other value than 0, such as 255, marks the object. The parameters are those
    of `read_mask`.

    Returns
    -------
    array of uint8
        With the shape of `image`, or of one of its frames.
    """
    layer, lossy = _read_layer(Path(path), image, max_pixels)
    layer = np.ma.filled(layer, 0)
    convention = "seeds are the grey values 1 for object, 2 for background and 0 for unknown"
    if lossy:
        raise ValueError(f"{path}: its compression is lossy, and {convention}; save it as PNG")
    if (layer != layer[..., :1]).any():
        raise ValueError(f"{path}: it is in colour, but {convention}")
    seeds = layer[..., 0]
    marks = np.unique(seeds[seeds != 0]).tolist()
    if set(marks) <= {Label.OBJECT, Label.BACKGROUND}:
        return seeds.astype(np.uint8)
    if len(marks) > 1:
        raise ValueError(f"{path}: it holds values from {marks[0]} to {marks[-1]}, but {convention}")
    return (seeds != 0).astype(np.uint8)


def _read_layer(path: Path, image: Image, max_pixels: int) -> tuple[HostArray, bool]:
    """A file on the image's grid, with a last axis of channels, and whether its compression is lossy."""
    stored = decode(path, max_pixels)
    shapes = (image.shape, image.shape[image.is_series :])
    if UNKNOWN in stored.geometry.axes and stored.pixels.shape in shapes:
        return stored.pixels[..., None], stored.lossy
    with blaming(path):
        hint = arrange(stored)
        layer = hint.pixels if hint.channel_axis else hint.pixels[..., None]
        layer = onto(layer, hint.geometry, image.geometry)
        if (shape := layer.shape[:-1]) not in shapes:
            turned = ", so it is turned or transposed" if shape[::-1] in shapes else ""
            raise ValueError(f"its shape is {shape} and the image's is {image.shape}{turned}")
    return layer, stored.lossy
