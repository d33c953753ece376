"""A folder of numbered files as one volume or series."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..image.layout import ChannelAxis
from .axes import Stored, arrange
from .folders import visible_files
from .formats import ZARR, is_dicom, stem_of, suffix_of
from .image import Image
from .reading import blaming, decode
from .request import MAX_PIXELS, Request

MOST_IN_MEMORY = 1 << 28
"""A stack of more pixels is read lazily."""
_NUMBER = re.compile(r"(?<![\d.])\d+\.\d+(?![\d.])|\d+")


def read_stack(
    source: str | PathLike[str] | Sequence[str | PathLike[str]],
    along: Literal["Z", "T"],
    *,
    axes: str | None = None,
    channel_axis: ChannelAxis = "auto",
    position: int | str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Image:
    """Read numbered files as the slices of a volume or the frames of a series, so that 10 follows 9.

    Parameters
    ----------
    source : path or sequence of paths
        The files, or their folder. A file in it whose name is unlike the others', such as a preview,
        is left out.
    along : {"Z", "T"}
        Whether they are slices or frames.
    axes, channel_axis, position, max_pixels
        As in `read`, for each file.

    Returns
    -------
    Image
        With the geometry of the first file. Its pixels are a Dask array if they number more than
        `max_pixels` or 2**28.
    """
    files = numbered_files(Path(source)) if isinstance(source, str | PathLike) else list(map(Path, source))
    stored = decode_stack(files, along, Request(max_pixels, position), axes, channel_axis)
    return arrange(stored)


def decode_stack(
    files: Sequence[Path],
    along: str,
    request: Request,
    axes: str | None = None,
    channel_axis: ChannelAxis = "auto",
) -> Stored:
    if along not in ("Z", "T"):
        raise ValueError(f"along must be 'Z' or 'T', not {along!r}")
    files = _in_order(files, evenly=along == "Z")
    load = partial(_load, request, axes, channel_axis)
    first = load(files[0])
    if along in first.geometry.axes:
        raise ValueError(f"{files[0]}: it has a {along} axis of its own, so --stack {along} does not apply")
    part = partial(_part, load, files[0], first.pixels.shape, first.pixels.dtype)
    if len(files) * first.pixels.size > min(MOST_IN_MEMORY, request.max_pixels):
        pixels, indices = _lazily(part, files, first.pixels), None
    else:
        parts = [first, *map(part, files[1:])]
        has_missing = any(np.ma.isMaskedArray(part.pixels) for part in parts)
        pixels = (np.ma.stack if has_missing else np.stack)([part.pixels for part in parts])
        each = [part.indices for part in parts if part.indices is not None]
        indices = np.stack(each) if len(each) == len(parts) else None
    # One slice's place says nothing of the others'.
    affine = first.geometry.affine if along == "T" else None
    geometry = replace(first.geometry, axes=along + first.geometry.axes, affine=affine, native={})
    alpha = None if first.alpha is None else first.alpha + 1
    return replace(first, pixels=pixels, geometry=geometry, alpha=alpha, indices=indices)


def numbered_files(folder: Path) -> list[Path]:
    """The images in a folder that share a pattern of name, or all of them if no two do."""
    if not folder.is_dir():
        raise ValueError(f"{folder}: a stack is a folder of numbered files, or several files")
    files = [file for file in visible_files(folder) if suffix_of(file) or is_dicom(file)]
    if not files:
        raise ValueError(f"{folder}: no image is directly in this folder")
    patterns: dict[str, list[Path]] = {}
    for file in files:
        patterns.setdefault(_NUMBER.sub("#", file.name), []).append(file)
    runs = {pattern: run for pattern, run in patterns.items() if len(run) > 1}
    if len(runs) > 1:
        found = ", ".join(f"{pattern} ({len(run)} files)" for pattern, run in runs.items())
        raise ValueError(f"{folder}: it holds several stacks: {found}; name the files of one")
    return next(iter(runs.values()), files)


def _in_order(files: Sequence[Path], evenly: bool) -> list[Path]:
    """Sorted by the numbers in their names, which must count along one axis."""
    numbers = {file: tuple(map(float, _NUMBER.findall(stem_of(file)))) for file in files}
    files = sorted(numbers, key=lambda file: (file.parent, _NUMBER.split(file.name)[0], numbers[file]))
    varying = [field for field in zip(*map(numbers.get, files), strict=False) if len(set(field)) > 1]
    if len(varying) > 1 and math.prod(len(set(field)) for field in varying) == len(files):
        raise ValueError(
            f"{files[0].parent}: its files count along {len(varying)} axes, from {files[0].name} to "
            f"{files[-1].name}; name the files of one stack"
        )
    if evenly and len(varying) == 1:
        steps = np.diff(varying[0]).round(6)
        if (odd := np.flatnonzero(steps != steps.min())).size:
            before, after = files[odd[0]], files[odd[0] + 1]
            raise ValueError(f"{before.parent}: slices are missing between {before.name} and {after.name}")
    return files


def _load(request: Request, axes: str | None, channel_axis: ChannelAxis, file: Path) -> Stored:
    """One file with its axes in order. A hint keeps its opacity."""
    stored = decode(file, request)
    keeps_alpha = request.is_hint and stored.alpha is not None
    with blaming(file):
        image = arrange(replace(stored, alpha=None) if keeps_alpha else stored, axes, channel_axis)
    geometry = replace(image.geometry, axes=image.geometry.axes + "C" * (image.channel_axis is not None))
    alpha = image.pixels.ndim - 1 if keeps_alpha else None
    return replace(stored, pixels=image.pixels, geometry=geometry, alpha=alpha)


def _part(load: Any, first: Path, shape: tuple[int, ...], dtype: Any, file: Path) -> Stored:
    stored = load(file)
    if (stored.pixels.shape, stored.pixels.dtype) != (shape, dtype):
        raise ValueError(
            f"{file}: it is {stored.pixels.dtype} of shape {stored.pixels.shape}, "
            f"but {first.name} is {dtype} of shape {shape}"
        )
    return stored


def _lazily(part: Any, files: Sequence[Path], first: Any) -> Any:
    ZARR.load()
    import dask.array as da

    names = da.from_array(np.array([file.absolute() for file in files], object), chunks=1)
    return names.map_blocks(
        lambda name: part(name.item()).pixels[None],
        new_axis=range(1, first.ndim + 1),
        chunks=(1, *first.shape),
        meta=first[None][:0],
    )
