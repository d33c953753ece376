"""Writing OME-Zarr label images, on their own or in the ``labels`` group of their image."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import dask.array as da
import numpy as np

from .clusters import store
from .ome import Axis, Metadata, is_zarr, open_levels

Level = tuple[tuple[int, ...], Sequence[Axis]]
"""A shape and its axes."""


def check_target(target: Path, sources: Sequence[Path]) -> None:
    """Refuse an output that would change an input, or replace what is no Zarr store."""
    target = target.resolve()
    for source in map(Path.resolve, sources):
        is_inside = is_zarr(source) and target.is_relative_to(source) and _image_around(target) is None
        if is_inside or source.is_relative_to(target):
            raise ValueError(
                f"the output {target} would overwrite the input {source}; "
                "choose a path outside it, or labels/NAME inside an OME-Zarr image"
            )
    if target.exists() and not is_zarr(target):
        raise FileExistsError(f"{target} exists and is not a Zarr store, so it is not replaced")
    if _image_around(target) is None and any(is_zarr(group) and _is_image(group) for group in target.parents):
        raise ValueError(f"{target} lies among an image's own arrays; name labels/NAME in that image")


def write_label_image(
    target: Path, labels: Any, axes: Sequence[Axis], note: str | None = None, progress: bool = False
) -> None:
    """`labels` has `axes`, and no channels. Nothing appears at `target` until every block is written.

    In an image's ``labels`` group it gets that image's version, axes and levels, as the specification asks.
    """
    import zarr

    image = _image_around(target.resolve())
    levels: list[Level] = [(labels.shape, axes)] if image is None else _levels_like(image, labels.shape)
    version: Literal[2, 3] = 3 if image is None else zarr.open_group(image, mode="r").metadata.zarr_format
    channels = [index for index, axis in enumerate(levels[0][1]) if axis.kind not in ("space", "time")]
    labels = da.expand_dims(labels, tuple(channels))
    with _replacing(target) as draft:
        group = zarr.create_group(draft, zarr_format=version, attributes={"gpuseg": note} if note else None)
        for index, (shape, own) in enumerate(levels):
            labels = _shrunk(labels, shape)
            layout: Metadata = {"dimension_names": [axis.metadata["name"] for axis in own]}
            if version == 2:
                layout = {"chunk_key_encoding": {"name": "v2", "separator": "/"}}
            array = group.create_array(
                str(index), shape=shape, chunks=labels.chunksize, dtype=labels.dtype, **layout
            )
            store(labels, array, progress)
            labels = da.from_zarr(array)
        label: Metadata = {} if image is None else {"source": {"image": "../../"}}
        # Viewers leave a label blank if others have colours and it has none.
        if da.from_zarr(group["0"]).max() <= 1:
            label["colors"] = [{"label-value": 1, "rgba": [255, 200, 0, 255]}]
        _describe(group, _metadata(target.name if image else "mask", levels, version, label))
    if image is not None:
        index_group = zarr.open_group(image / "labels", mode="a", zarr_format=version)
        attributes: Metadata = dict(index_group.attrs)
        listed = attributes.get("ome", attributes).get("labels", [])
        _describe(index_group, {"labels": list(dict.fromkeys([*listed, target.name]))})


def _image_around(target: Path) -> Path | None:
    """The OME-Zarr image in whose ``labels`` group the target lies."""
    image = target.parent.parent
    return image if target.parent.name == "labels" and is_zarr(image) and open_levels(image) else None


def _is_image(path: Path) -> bool:
    import zarr

    return isinstance(zarr.open(store=path, mode="r"), zarr.Array) or bool(open_levels(path))


def _levels_like(image: Path, shape: tuple[int, ...]) -> list[Level]:
    """The image's levels with one channel, from the one that the labels fit."""
    levels: list[Level] = []
    for level in open_levels(image).values():
        sizes = [
            (size, axis.kind in ("space", "time"))
            for size, axis in zip(level.array.shape, level.axes, strict=True)
        ]
        if levels or tuple(size for size, is_kept in sizes if is_kept) == shape:
            levels.append((tuple(size if is_kept else 1 for size, is_kept in sizes), level.axes))
    if not levels:
        raise ValueError(f"a mask of shape {shape} fits no level of {image}")
    return levels


def _shrunk(labels: da.Array, shape: tuple[int, ...]) -> da.Array:
    """The label nearest to each coarser pixel's centre, in even chunks."""
    chunks = labels.chunksize
    for axis, (size, finer) in enumerate(zip(shape, labels.shape, strict=True)):
        if size != finer:
            labels = da.take(labels, (2 * np.arange(size) + 1) * finer // (2 * size), axis)
    return labels.rechunk(tuple(map(min, chunks, shape)))


def _metadata(name: str, levels: Sequence[Level], version: int, label: Metadata) -> Metadata:
    datasets = [
        {
            "path": str(index),
            "coordinateTransformations": [
                {"type": "scale", "scale": [axis.scale for axis in axes]},
                {"type": "translation", "translation": [axis.translation for axis in axes]},
            ],
        }
        for index, (_, axes) in enumerate(levels)
    ]
    multiscale = {"name": name, "axes": [axis.metadata for axis in levels[0][1]], "datasets": datasets}
    own_version = {"version": "0.4"} if version == 2 else {}
    return {"multiscales": [multiscale | own_version], "image-label": label | own_version}


def _describe(group: Any, metadata: Metadata) -> None:
    """Version 0.4 goes with Zarr 2, and 0.5 with Zarr 3."""
    if group.metadata.zarr_format == 3:
        metadata = {"ome": {**group.attrs.get("ome", {}), "version": "0.5", **metadata}}
    group.attrs.update(metadata)


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, which takes its place only if the block ends well."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
    try:
        yield scratch / "new"
        if target.exists():
            target.rename(scratch / "old")
        (scratch / "new").rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
