"""From one Zarr store to another: `segment_zarr`."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np

from ..checks import check_spacing
from ..engine.settings import check_settings, split_options
from ..image.layout import find_channel_axis
from ..models import Model
from ..results.result import Result
from .ome import Axis, StoredImage, create_labels, describe_labels, is_zarr, named_axes, open_image
from .segmentation import progress_bar, segment_chunked


def segment_zarr(
    source: Path,
    target: Path,
    model: str | Model = "auto",
    *,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **segment_options: Any,
) -> Result:
    """Segment a Zarr or OME-Zarr image by blocks, and write the mask as an OME-Zarr label image.

    Parameters
    ----------
    source : Path
        A Zarr array, or an OME-Zarr image, whose metadata give the channel axis and the spacing.
        Each frame along a time axis is segmented by its own statistics, unless `model` is a `Fit`.
    target : Path
        Where the label image goes: 1 for object and 0 for background, with the source's axes but
        for its channels. Nothing appears here until every block is written.
    model : str or object
        As for `segment` on a Dask array.
    scheduler : str, optional
        The address of a Dask cluster whose workers see both paths. By default local threads do the work.
    overwrite : bool
        Replace the Zarr store at `target`, once the new one is complete.
    progress : bool
        Show progress on standard error.
    **segment_options
        Those of `segment`, which describe one frame. ``spacing`` and ``channel_axis`` override the metadata.

    Returns
    -------
    Result
        Its ``mask`` reads `target` lazily. For a time series, the rest describes the first frame
        that has an object.

    Raises
    ------
    ValueError, OSError
        For a bad argument, an unreadable source, or a target that must not be replaced.
    """
    source, target = Path(source).resolve(), Path(target).resolve()
    stored = open_image(source)
    _check_target(source, target, overwrite)
    of_run, options = split_options("segment_zarr", segment_options)
    settings, backend = check_settings(model, **of_run), of_run.get("backend", "auto")
    frames, axes, described = _frames(stored, segment_options)

    with _connected(scheduler) as client, _replacing(target) as draft:
        results = [
            segment_chunked(frame, settings, backend, progress, **options | described) for frame in frames
        ]
        masks = [result.mask for result in results]
        mask = da.stack(masks) if axes[0].kind == "time" else masks[0]
        labels = create_labels(draft, mask.shape, mask.chunksize, axes)
        # Each task writes one whole chunk, so none needs a lock, and any can be run again.
        _run(mask.astype(np.uint8).store(labels, lock=False, compute=False), client, progress)
        describe_labels(draft, axes)
    shown = next((result for result in results if result.reason != "no object"), results[0])
    spacing = tuple(axis.scale for axis in axes)
    return replace(shown, mask=da.from_zarr(open_image(target).array).astype(bool), spacing=spacing)


def _frames(
    stored: StoredImage, options: dict[str, Any]
) -> tuple[list[da.Array], list[Axis], dict[str, Any]]:
    """The images to segment, the axes of their masks, and the options that describe them."""
    image, axes = da.from_zarr(stored.array), stored.axes
    if not image.size or image.dtype.kind not in "buif":
        raise ValueError(f"the input must hold real numbers, but it is {image.dtype} of shape {image.shape}")
    time = axes[:1] if axes and axes[0].kind == "time" else []
    frames, axes = list(image) if time else [image], axes[len(time) :]

    channel_axis = options.get("channel_axis", "auto")
    if axes and channel_axis == "auto":
        channel_axis = next((index for index, axis in enumerate(axes) if axis.kind != "space"), None)
    channel_axis = find_channel_axis(frames[0].shape, channel_axis)
    space = [axis for index, axis in enumerate(axes) if index != channel_axis]
    space = space or named_axes("zyx"[(channel_axis is not None) - frames[0].ndim :])
    if options.get("spacing") is not None:
        spacing = check_spacing(options["spacing"], len(space))
        space = [replace(axis, scale=step) for axis, step in zip(space, spacing, strict=True)]
    return frames, time + space, {"channel_axis": channel_axis, "spacing": [axis.scale for axis in space]}


def _check_target(source: Path, target: Path, overwrite: bool) -> None:
    if target.is_relative_to(source) or source.is_relative_to(target):
        raise ValueError(f"the output {target} would overwrite the input {source}; choose a path outside it")
    if not target.exists():
        return
    if not overwrite:
        raise FileExistsError(f"{target} exists; choose another path, or ask to overwrite it")
    if not is_zarr(target):
        raise FileExistsError(f"{target} exists and is not a Zarr store, so it is not replaced")


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, which takes its place only if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
    try:
        yield scratch / "new"
        if target.exists():
            target.rename(scratch / "old")
        (scratch / "new").rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _connected(scheduler: str | None) -> Any:
    if scheduler is None:
        return nullcontext()
    from distributed import Client

    return Client(scheduler)


def _run(writes: Any, client: Any, progress: bool) -> None:
    if client is None:
        with progress_bar("segmenting", progress):
            writes.compute()
        return
    from distributed import as_completed, futures_of
    from tqdm.auto import tqdm

    blocks = futures_of(writes.persist())
    for block in tqdm(as_completed(blocks), "segmenting", len(blocks), unit=" blocks", disable=not progress):
        block.result()
