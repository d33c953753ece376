"""Zarr and OME-Zarr, lazily, through `gpuseg.chunked`."""

from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import zarr  # noqa: F401  (so that its absence is found with Dask's)

from ..chunked.label_images import check_target, write_label_image
from ..chunked.ome import Axis, named_axes, open_image
from .axes import UNKNOWN, Stored, transposed
from .image import Geometry
from .placement import steps_of
from .request import Request
from .units import FULL_NAMES, SECONDS, in_one_unit

__all__ = ["check_target", "read", "write"]


def read(path: Path, request: Request) -> Stored:
    stored = open_image(path)
    pixels = da.from_zarr(stored.array)
    if not stored.axes:
        return Stored(pixels, Geometry(UNKNOWN * pixels.ndim), note=stored.note)
    letters = _letters(stored.axes)
    axes = {letter: axis for letter, axis in zip(letters, stored.axes, strict=True) if letter != "C"}
    space = {letter: axes[letter] for letter in "XYZ" if letter in axes}
    time = axes.get("T")
    geometry = Geometry(
        letters,
        *in_one_unit({letter: (axis.scale, axis.unit or "") for letter, axis in space.items()}),
        interval=time.scale * SECONDS[time.unit] if time and time.unit in SECONDS else None,
        origin={letter: axis.translation for letter, axis in space.items()},
        native={"zarr": axes},
    )
    return Stored(pixels, geometry, channel_names=stored.channel_names, note=stored.note)


def _letters(axes: list[Axis]) -> str:
    """Space is Z, Y, X in the array's order, whatever it is called."""
    count = sum(axis.kind == "space" for axis in axes)
    if count not in (2, 3):
        raise ValueError(f"it has {count} spatial axes, not 2 or 3")
    space = iter("ZYX"[-count:])
    return "".join(next(space) if a.kind == "space" else "T" if a.kind == "time" else "C" for a in axes)


def write(path: Path, labels: Any, geometry: Geometry, note: str | None) -> None:
    axes = geometry.native.get("zarr", {})
    if not set(geometry.axes) <= set(axes):
        axes = _described(geometry)
    voxels, order = transposed(da.asarray(labels), geometry.axes, "".join(axes))
    voxels = voxels[tuple(slice(None) if letter in order else np.newaxis for letter in axes)]
    write_label_image(path, voxels, list(axes.values()), note)


def _described(geometry: Geometry) -> dict[str, Axis]:
    letters = [letter for letter in "TZYX" if letter in geometry.axes]
    scales = {"T": geometry.interval or 1.0, **steps_of(geometry)}
    units = dict.fromkeys("ZYX", FULL_NAMES.get(geometry.unit or "")) | {"T": geometry.interval and "second"}
    return {
        letter: Axis(
            axis.metadata | ({"unit": units[letter]} if units[letter] else {}),
            scales[letter],
            geometry.origin.get(letter, 0.0),
        )
        for letter, axis in zip(letters, named_axes("".join(letters).lower()), strict=True)
    }
