"""From one Zarr store to another: `segment_zarr`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np

from ..checks import check_spacing
from ..engine.settings import check_settings, split_options
from ..image.layout import MOST_CHANNELS_GUESSED, ChannelAxis, find_channel_axis, spatial_shape
from ..models import Model
from ..results.result import Result
from .clusters import connected
from .label_images import check_target, write_label_image
from .ome import Axis, StoredImage, named_axes, open_image
from .segmentation import segment_chunked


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
        A Zarr array, or an OME-Zarr image or one of its levels, whose metadata give the channel axis
        and the spacing.
        Each frame along a time axis is segmented by its own statistics, unless `model` is a `Fit`.
    target : Path
        Where the label image goes: 1 for object and 0 for background, with the source's axes but
        for its channels. It may be ``labels/NAME`` inside the source. Nothing appears here until every
        block is written.
    model : str or object
        As for `segment` on a Dask array.
    scheduler : str, optional
        The address of a Dask cluster whose workers see both paths. By default local threads do the work.
    overwrite : bool
        Replace the Zarr store at `target`, once the new one is complete.
    progress : bool
        Show progress on standard error.
    **segment_options
        Those of `segment`, which describe one frame. ``spacing`` and ``channel_axis`` override the metadata,
        but the label image keeps the source's scale. A volume of one slice also takes a picture's hints.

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
    check_target(target, [source])
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} exists; choose another path, or ask to overwrite it")
    of_run, options = split_options("segment_zarr", segment_options)
    settings, backend = check_settings(model, **of_run), of_run.get("backend", "auto")
    frames, time, space, channel_axis = _frames(stored, options.get("channel_axis", "auto"))
    if len(space) == 3 and spatial_shape(frames[0].shape, channel_axis)[0] == 1:
        options |= _with_one_slice(options, space[0].scale)
    given = options.get("spacing")
    spacing = check_spacing([axis.scale for axis in space] if given is None else given, len(space))
    options |= {"channel_axis": channel_axis, "spacing": spacing}

    with connected(scheduler):
        results = [segment_chunked(frame, settings, backend, progress, **options) for frame in frames]
        mask = da.stack([result.mask for result in results]) if time else results[0].mask
        write_label_image(target, mask.astype(np.uint8), time + space, progress=progress)
    shown = next((result for result in results if result.reason != "no object"), results[0])
    written = da.from_zarr(open_image(target).array).reshape(mask.shape).astype(bool)
    return replace(shown, mask=written, spacing=(*(axis.scale for axis in time), *spacing))


def _frames(
    stored: StoredImage, channel_axis: ChannelAxis
) -> tuple[list[da.Array], list[Axis], list[Axis], int | None]:
    """The images to segment, the axis of time if there is one, those of space, and that of channels."""
    image, axes = da.from_zarr(stored.array), stored.axes
    if not image.size or image.dtype.kind not in "buif":
        raise ValueError(f"the input must hold real numbers, but it is {image.dtype} of shape {image.shape}")
    time = axes[:1] if axes and axes[0].kind == "time" else []
    frames, axes = list(image) if time else [image], axes[len(time) :]

    if axes and channel_axis == "auto":
        channel_axis = next((index for index, axis in enumerate(axes) if axis.kind != "space"), None)
    is_doubtful = image.ndim == 3 and MOST_CHANNELS_GUESSED < image.shape[-1] <= 2 * MOST_CHANNELS_GUESSED
    if channel_axis == "auto" and is_doubtful:
        raise ValueError(
            f"the last axis of an array of shape {image.shape} could be channels or columns: "
            "pass channel_axis=-1 for channels, or channel_axis=None for a volume"
        )
    channel_axis = find_channel_axis(frames[0].shape, channel_axis)
    space = [axis for index, axis in enumerate(axes) if index != channel_axis]
    space = space or named_axes("zyx"[(channel_axis is not None) - frames[0].ndim :])
    return frames, time, space, channel_axis


def _with_one_slice(options: dict[str, Any], depth: float) -> dict[str, Any]:
    """The options that describe a picture, as they describe a volume of one slice."""
    layers = {name: options.get(name, ()) for name in ("init", "seeds", "roi")}
    changed = {name: da.asarray(layer)[None] for name, layer in layers.items() if np.ndim(layer) == 2}
    if np.shape(box := options.get("box", ())) == (4,):
        changed["box"] = (0, *box[:2], 1, *box[2:])
    if np.shape(spacing := options.get("spacing", ())) == (2,):
        changed["spacing"] = (depth, *spacing)
    return changed
