"""What the values of a hint's file mean."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..backends.protocol import HostArray, Label
from ..image.arrays import is_chunked
from ..regions.clusters import MOST_REGIONS
from .image import Image
from .layers import Layer, read_layer
from .paint import dabs_in, seeds_in
from .reading import blaming
from .request import MAX_PIXELS


def read_mask(
    path: str | PathLike[str],
    image: Image,
    *,
    position: int | str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Any:
    """Read an ``init`` or ``roi`` for an image. Pixels that are neither black nor transparent are marked.

    Parameters
    ----------
    path : path
        In any format that `read` takes, or a folder of numbered slices. It may be saved as 0/1, 0/255,
        labels, colour or paint on a clear layer. In a file with a palette, the indices are the labels.
    image : Image
        What the mask was drawn on.
    position : int or str, optional
        As in `read`, if the file has several.
    max_pixels : int
        As in `read`.

    Returns
    -------
    array of bool
        With the shape of `image`, or of one of its frames. It is lazy if both the image and the file are.
    """
    layer = read_layer(Path(path), image, max_pixels, position)
    with blaming(path):
        return _marked(layer)


def read_seeds(
    path: str | PathLike[str],
    image: Image,
    *,
    position: int | str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Any:
    """Read ``seeds`` for an image: 1 for object, 2 for background and 0 for unknown.

    The file holds those values or palette indices, or else paint. Paint of one colour is the object,
    and white with black are the object and the background. The parameters are those of `read_mask`.

    Returns
    -------
    array of uint8
        With the shape of `image`, or of one of its frames.
    """
    layer = read_layer(Path(path), image, max_pixels, position)
    with blaming(path):
        return _seeds(layer)


def read_region_seeds(
    path: str | PathLike[str],
    image: Image,
    *,
    position: int | str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Any:
    """Read ``seeds`` for `gpuseg.partition`: a number from 1 for each region, and 0 for unknown.

    The file holds those values or palette indices, or else paint of a colour for each region. Colours
    are numbered by the image under them, from dark to bright. The rest is as in `read_seeds`.
    """
    layer = read_layer(Path(path), image, max_pixels, position)
    with blaming(path):
        return _region_seeds(layer, image)


def _marked(layer: Layer) -> Any:
    if (indices := _labels_in_palette(layer)) is not None and not indices.all():
        return indices > 0
    values = (layer.colours if layer.colours.dtype == bool else abs(layer.colours)).max(axis=-1)
    if layer.opacity is not None and not layer.opacity.all():
        shown = layer.opacity > 0
        if not values[shown].any():
            return shown
        values = values * shown
    if layer.lossy:
        return values > values.max() / 2
    levels = _levels(values)
    if values.dtype.kind == "f" and (levels != levels.round()).any() and np.count_nonzero(levels > 0) > 1:
        raise ValueError("its values are graded, so it has no clear inside; threshold it")
    if len(levels) > 1 and levels[0] > 0:
        raise ValueError("every pixel is marked; the unmarked ones must be 0, black or transparent")
    return values > 0


def _seeds(layer: Layer) -> Any:
    # With fewer or more entries in use, the palette's colours say as much, or more.
    if (indices := _labels_in_palette(layer)) is not None and indices.max() == Label.BACKGROUND:
        return indices.astype(np.uint8)
    colours, marks = _colours_and_marks(layer)
    if marks and marks <= {Label.OBJECT, Label.BACKGROUND}:
        return _shown(layer, colours)[..., 0].astype(np.uint8)
    if not is_chunked(colours):
        return seeds_in(colours, layer.opacity)
    if marks is None or len(marks) > 1:
        raise ValueError("it holds several values besides 0; use 1 for object and 2 for background")
    return (colours[..., 0] != 0).astype(np.uint8)


def _region_seeds(layer: Layer, image: Image) -> Any:
    if (indices := _labels_in_palette(layer)) is not None and indices.max() <= MOST_REGIONS:
        return indices.astype(np.uint8)
    colours, marks = _colours_and_marks(layer)
    if marks and marks <= set(range(MOST_REGIONS + 1)):
        return _shown(layer, colours)[..., 0].astype(np.uint8)
    if is_chunked(colours):
        raise ValueError(f"its values must be 0 for unknown, and 1 to {MOST_REGIONS} for the regions")
    dabs = dabs_in(colours, layer.opacity, MOST_REGIONS)
    pixels = image.pixels if dabs.shape == image.shape else image.frames[0]
    pixels = pixels.vindex if is_chunked(pixels) else pixels
    means = [float(np.nanmean(pixels[np.nonzero(dabs == number + 1)])) for number in range(dabs.max())]
    return np.array([0, *np.argsort(np.argsort(means)) + 1], np.uint8)[dabs]


def _colours_and_marks(layer: Layer) -> tuple[Any, set[float] | None]:
    """Seeds' colours, with True as white; and their values besides 0, if all that shows is grey."""
    if layer.lossy:
        raise ValueError("its compression is lossy, which blurs the seeds; save it as PNG")
    colours = layer.colours * np.uint8(255) if layer.colours.dtype == bool else layer.colours
    if colours.dtype.kind == "f":
        colours = np.nan_to_num(colours)
    shown = _shown(layer, colours)
    is_grey = bool((shown == shown[..., :1]).all())
    return colours, set(_levels(shown[..., 0]).tolist()) - {0} if is_grey else None


def _shown(layer: Layer, colours: Any) -> Any:
    return colours if layer.opacity is None else colours * (layer.opacity > 0)[..., None]


def _labels_in_palette(layer: Layer) -> HostArray | None:
    """The indices, unless another than 0 stands for the clear layer."""
    if layer.indices is None or (layer.opacity is not None and layer.indices[layer.opacity == 0].any()):
        return None
    return layer.indices


def _levels(values: Any) -> HostArray:
    return np.asarray(np.unique(values))
