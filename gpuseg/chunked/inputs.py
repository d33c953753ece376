"""A Dask array and its hints, checked and lined up without reading the image."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray, Label
from ..engine.settings import Settings
from ..image.hints import Window, check_layer, check_mask, check_seeds, surroundings
from ..image.inputs import Foreground, check_inputs
from ..image.intensities import Intensities
from ..image.loading import load
from ..image.problem import Problem
from .blocks import block_sides, halo_depths
from .layers import Layers

HOST = select_backend("numpy")


@dataclass(frozen=True, eq=False)
class ChunkedInputs:
    layers: Layers
    """Cropped to `window`. A box has become background seeds around it."""
    shape: tuple[int, ...]
    window: Window
    spacing: tuple[float, ...]
    foreground: Foreground
    block: tuple[int, ...]
    has_box: bool
    may_have_alpha: bool
    has_channels: bool

    def load(self, part: Layers, backend: Backend, intensities: Intensities | None = None) -> Problem:
        """A part of the layers that is in memory. What is not the picture shows only in the whole."""
        hints = {name: layer for name, layer in part._asdict().items() if name != "image"}
        checked = check_inputs(
            part.image, backend, foreground=self.foreground, channel_axis=0, spacing=self.spacing, **hints
        )
        return load(checked, backend, intensities, clean=False)


def check_chunked_inputs(
    image: da.Array,
    settings: Settings,
    *,
    init: Any = None,
    seeds: Any = None,
    roi: Any = None,
    **description: Any,
) -> ChunkedInputs:
    """`description` holds the other arguments of `check_inputs`."""
    inputs = check_inputs(stand_in("image", image), HOST, **description)
    shape, box = inputs.shape, inputs.box
    stack = lazy_stack(image, inputs.channel_axis)
    halo = halo_depths(shape, inputs.spacing, settings.smoothness)
    block = block_sides(stack.shape, tuple(map(int, stack.chunksize)), halo)

    layers = Layers(
        stack,
        *(
            None if layer is None else _lazy_hint(name, layer, shape, block)
            for name, layer in (("roi", roi), ("seeds", seeds), ("init", init))
        ),
    )
    in_box = True if box is None else _box_mask(box, shape, block)
    if seeds is not None:
        _check_object_seeds(layers.seeds, in_box if roi is None else in_box & layers.roi)
    if box is not None:
        unbound = np.uint8(Label.FREE) if seeds is None else layers.seeds
        layers = layers._replace(seeds=da.where(in_box, unbound, np.uint8(Label.BACKGROUND)))
    window = tuple(slice(0, size) for size in shape) if box is None else surroundings(box, shape)
    layers = layers.map(lambda layer: layer[(..., *window)])
    return ChunkedInputs(
        layers,
        shape,
        window,
        inputs.spacing,
        inputs.foreground,
        block,
        box is not None,
        inputs.may_have_alpha,
        inputs.channel_axis is not None,
    )


def stand_in(name: str, array: da.Array) -> HostArray:
    """An array of the same shape and dtype that takes no memory, for the checks to look at."""
    if any(map(math.isnan, array.shape)):
        raise ValueError(f"{name} has chunks of unknown size; call its compute_chunk_sizes() first")
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def lazy_stack(image: da.Array, channel_axis: int | None) -> da.Array:
    """Channels first, in NumPy's blocks, and with NaN for what is masked."""
    if isinstance(da.utils.meta_from_array(image), np.ma.MaskedArray):
        image = da.where(da.ma.getmaskarray(image), np.float32("nan"), da.ma.getdata(image))
    return (image[None] if channel_axis is None else da.moveaxis(image, channel_axis, 0)).to_backend("numpy")


def _lazy_hint(name: str, layer: Any, shape: tuple[int, ...], block: tuple[int, ...]) -> da.Array:
    """Its shape is checked now, and its values as they are read."""
    layer = da.asarray(layer).to_backend("numpy")
    check_layer(name, stand_in(name, layer), shape, HOST)
    dtype = np.dtype(np.uint8 if name == "seeds" else bool)
    return layer.rechunk(block).map_blocks(partial(_checked, name, dtype), meta=np.empty((), dtype))


def _checked(name: str, dtype: np.dtype[Any], part: HostArray) -> HostArray:
    check = check_seeds if name == "seeds" else partial(check_mask, name)
    return check(part, part.shape, HOST).astype(dtype)


def _box_mask(box: Window, shape: tuple[int, ...], block: tuple[int, ...]) -> da.Array:
    return da.fromfunction(partial(_within, box), shape=shape, chunks=block, dtype=np.int32).astype(bool)


def _within(box: Window, *places: HostArray) -> HostArray:
    sides = zip(box, places, strict=True)
    return np.logical_and.reduce([(side.start <= place) & (place < side.stop) for side, place in sides])


def _check_object_seeds(seeds: da.Array, allowed: da.Array | bool) -> None:
    if ((seeds == Label.OBJECT) > allowed).any().compute():
        raise ValueError("seeds marks object pixels outside box or roi, where nothing is object")
