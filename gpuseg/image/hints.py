"""Checking what the user says about the object, and turning it into a label for each pixel."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..backends.protocol import Array, Backend, Label
from ..checks import check_numbers
from .arrays import readable, upload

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
    sides = []
    for axis in range(mask.ndim):
        touched = mask.any(axis=tuple(other for other in range(mask.ndim) if other != axis))
        lines = np.flatnonzero(touched if isinstance(touched, np.ndarray) else backend.to_host(touched))
        sides.append(slice(int(lines[0]), int(lines[-1]) + 1))
    return tuple(sides)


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
    backend: Backend,
    window: Window,
    counted: Array,
    init: Array | None,
    box: Window | None,
    seeds: Array | None,
) -> tuple[Array, Hints]:
    """Combine checked hints on `window`, whose usable pixels are `counted`. Refuse those that contradict."""
    xp = backend.xp

    def cropped(layer: Array, value: int | None = None) -> Array:
        return upload(layer[window] != 0 if value is None else layer[window] == value, backend)

    allowed = xp.full(counted.shape, box is None)
    if box is not None:
        box = tuple(slice(b.start - w.start, b.stop - w.start) for b, w in zip(box, window, strict=True))
        allowed[box] = True
        if not counted[box].any():
            raise ValueError("no finite pixel is inside box")

    object_seeds = background_seeds = None
    if seeds is not None:
        object_seeds = _unless_empty(cropped(seeds, Label.OBJECT) & counted)
        background_seeds = _unless_empty(cropped(seeds, Label.BACKGROUND) & counted)
    if background_seeds is not None:
        allowed &= ~background_seeds

    labels = (~allowed).astype("uint8") * Label.BACKGROUND
    if object_seeds is not None:
        labels += object_seeds
    labels |= (~counted).astype("uint8") * Label.IGNORED

    if init is not None:
        init = cropped(init) & allowed & counted
        if not init.any():
            raise ValueError(
                "init marks no pixel that can be object: mark part of the object, or leave init out"
            )
        if object_seeds is not None:
            init |= object_seeds
        if not (counted & ~init).any():
            raise ValueError("init marks every pixel: leave some background unmarked, or leave init out")
    return labels, Hints(init, box, object_seeds, background_seeds)


def _unless_empty(mask: Array) -> Array | None:
    return mask if mask.any() else None
