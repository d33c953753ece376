"""Checking what the user says about the object, and turning it into a label for each pixel."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..backends.protocol import Array, Backend, Label
from ..checks import check_numbers
from .arrays import readable, upload
from .pixels import Pixels

Window: TypeAlias = tuple[slice, ...]

BOX_MARGIN = 0.1
"""How much of a box's side is added at each end, to learn the background from."""
LEAST_BOX_MARGIN = 4


@dataclass(frozen=True)
class Hints:
    """The hints, on the backend and in the coordinates of the window that is worked on."""

    init: Array | None = None
    box: Window | None = None
    object_seeds: Array | None = None
    background_seeds: Array | None = None

    @property
    def promise_object(self) -> bool:
        return self.box is not None or self.object_seeds is not None

    @property
    def bind_pixels(self) -> bool:
        return self.promise_object or self.background_seeds is not None

    @property
    def locate_object(self) -> bool:
        return self.promise_object or self.init is not None


def check_box(box: Any, shape: tuple[int, ...]) -> Window:
    """Return the box as slices. Fractional edges round outward."""
    edges = check_numbers("box", box, 2 * len(shape), "the starts and then the stops in array order")
    starts, stops = edges[: len(shape)], edges[len(shape) :]
    if not all(0 <= start < stop <= size for start, stop, size in zip(starts, stops, shape, strict=True)):
        raise ValueError(
            f"box is {box!r}, which is not within an image of shape {shape}: "
            "give (*starts, *stops) in array order, with 0 <= start < stop <= size"
        )
    return tuple(slice(math.floor(start), math.ceil(stop)) for start, stop in zip(starts, stops, strict=True))


def working_window(backend: Backend, shape: tuple[int, ...], box: Window | None, roi: Array | None) -> Window:
    """The part of the image that matters: the box and its surroundings, or else the roi's bounds."""
    if box is not None:
        return surroundings(box, shape)
    if roi is None:
        return tuple(slice(0, size) for size in shape)
    if not roi.any():
        raise ValueError("roi is empty: mark the pixels to look at, or leave roi out")
    return bounds(backend, roi)


def bounds(backend: Backend, mask: Array) -> Window:
    """The least box around a mask that is not empty."""
    axes = range(mask.ndim)
    lines = [mask.any(axis=tuple(other for other in axes if other != axis)) for axis in axes]
    joined = (
        np.concatenate(lines)
        if isinstance(mask, np.ndarray)
        else backend.to_host(backend.xp.concatenate(lines))
    )
    touched = map(np.flatnonzero, np.split(joined, np.cumsum(mask.shape[:-1])))
    return tuple(slice(int(each[0]), int(each[-1]) + 1) for each in touched)


def surroundings(box: Window, shape: tuple[int, ...]) -> Window:
    margins = (max(round(BOX_MARGIN * (side.stop - side.start)), LEAST_BOX_MARGIN) for side in box)
    return tuple(
        slice(max(side.start - margin, 0), min(side.stop + margin, size))
        for side, margin, size in zip(box, margins, shape, strict=True)
    )


def check_layer(name: str, layer: Any, shape: tuple[int, ...], backend: Backend) -> Array:
    """Check an argument that has a value for each pixel."""
    array = readable(layer, name, backend)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}; it must have the image's spatial shape, {shape}")
    return array


def check_mask(name: str, layer: Any, shape: tuple[int, ...], backend: Backend) -> Array:
    array = check_layer(name, layer, shape, backend)
    # A level-set function or a probability map has no obvious inside.
    if array.dtype.kind == "f" and ((array != 0) & (array != abs(array.max()))).any():
        raise ValueError(f"{name} must be a boolean mask, but its values are graded: threshold it")
    return array


def check_seeds(layer: Any, shape: tuple[int, ...], backend: Backend) -> Array:
    seeds = check_layer("seeds", layer, shape, backend)
    stray = (seeds != Label.FREE) & (seeds != Label.OBJECT) & (seeds != Label.BACKGROUND)
    if stray.any():
        raise ValueError(
            f"seeds holds the value {float(seeds[stray][0]):g}; "
            "use 1 for object, 2 for background and 0 for unknown"
        )
    return seeds


def check_within_roi(backend: Backend, box: Window | None, seeds: Array | None, roi: Array | None) -> None:
    """Refuse a box that misses the roi, and object seeds beyond either."""
    if box is not None and roi is not None and not roi[box].any():
        raise ValueError("no finite pixel is inside box and roi")
    if seeds is None or (box is None and roi is None):
        return
    marked = upload(seeds == Label.OBJECT, backend)
    allowed = marked if roi is None else marked & upload(roi != 0, backend)
    if int(allowed[box or ...].sum()) < int(marked.sum()):
        raise ValueError("seeds marks object pixels outside box or roi, where nothing is object")


def bind_pixels(
    pixels: Pixels, window: Window, init: Array | None, box: Window | None, seeds: Array | None
) -> tuple[Array, Hints]:
    """Combine checked hints on `window`, which holds the `pixels`. Refuse those that contradict."""
    backend, layers = pixels.backend, [layer for layer in (init, seeds) if layer is not None]
    # Layers on the host are checked there, which saves a device its waits.
    on_host = pixels.complete and layers and all(isinstance(layer, np.ndarray) for layer in layers)
    xp = np if on_host else backend.xp

    def marked(layer: Array, value: int | None = None) -> Array:
        mask = layer[window] != 0 if value is None else layer[window] == value
        mask = mask if on_host else upload(mask, backend)
        return mask if pixels.complete else mask & pixels.counted

    labels = xp.full(pixels.shape, Label.FREE if box is None else Label.BACKGROUND, "uint8")
    if box is not None:
        box = tuple(slice(b.start - w.start, b.stop - w.start) for b, w in zip(box, window, strict=True))
        labels[box] = Label.FREE
        if not pixels.complete and not pixels.counted[box].any():
            raise ValueError("no finite pixel is inside box")

    sides = {}
    for side in (Label.OBJECT, Label.BACKGROUND) if seeds is not None else ():
        if (mask := marked(seeds, side)).any():
            sides[side] = mask
            labels |= mask.astype("uint8") * side
    if not pixels.complete:
        labels |= pixels.labels

    if init is not None:
        init = marked(init) & (labels < Label.BACKGROUND)
        if not init.any():
            raise ValueError(
                "init marks no pixel that can be object: mark part of the object, or leave init out"
            )
        if Label.OBJECT in sides:
            init |= sides[Label.OBJECT]
        if (init if pixels.complete else init | ~pixels.counted).all():
            raise ValueError("init marks every pixel: leave some background unmarked, or leave init out")
    labels, init, object_seeds, background_seeds = (
        None if each is None else backend.xp.ascontiguousarray(backend.asarray(each))
        for each in (labels, init, sides.get(Label.OBJECT), sides.get(Label.BACKGROUND))
    )
    return labels, Hints(init, box, object_seeds, background_seeds)
