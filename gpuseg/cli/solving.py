"""Segmenting a scene: one image, a series, or frames that each stand alone."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from .. import Fit, Result, segment
from ..api.series import stream_series
from ..backends.protocol import Label
from ..image.arrays import is_chunked
from ..io.reading import blaming
from .scenes import Scene
from .scratch import Scratch
from .settings import Settings


def solve(scene: Scene, settings: Settings, scratch: Scratch) -> Iterator[Result]:
    """A result for each frame."""
    if _is_followed(scene, settings):
        frames, options = _for_series(scene)
        return stream_series(frames, **options)
    return _one_by_one(scene, settings, scratch)


def _is_followed(scene: Scene, settings: Settings) -> bool:
    """Whether the frames are one series. They are not if the user has marked the object in each."""
    marks = [layer for name, layer in scene.hints.items() if name != "roi" and layer.ndim > scene.ndim]
    is_series = scene.image.is_series and not settings.independent_frames and not scene.by_blocks
    return is_series and not any(layer[1:].any() for layer in marks)


def _for_series(scene: Scene) -> tuple[Any, dict[str, Any]]:
    """The frames and the options for `stream_series`."""
    frames, hints = scene.image.pixels, scene.hints_of(0)
    if (roi := scene.hints.get("roi")) is not None and roi.ndim > scene.ndim:
        del hints["roi"]
        frames = frames * np.where(
            roi[..., None] if scene.image.channel_axis else roi, np.float32(1), math.nan
        )
    return frames, {**scene.options, **hints}


def _one_by_one(scene: Scene, settings: Settings, scratch: Scratch) -> Iterator[Result]:
    is_series, options = scene.image.is_series, dict(scene.options)
    for index in range(scene.frame_count):
        with naming_frame(index, scene):
            frame, hints = scene.frame(index), scene.hints_of(index)
            if is_series and is_void(frame, hints, options):
                unhinted: dict[str, Any] = {**options, "model": "auto", "box": None, "connected": False}
                result = segment(np.zeros_like(frame, np.uint8), **unhinted)
            else:
                result = segment(frame, **hints, **options, progress=scratch.progress and not is_series)
            if is_chunked(frame):
                result = replace(result, mask=scratch.keep(result.mask))
                # Frames that are too large to follow still share one model and one side.
                if isinstance(result.model, Fit) and not settings.independent_frames:
                    options["model"] = result.model
        yield result


def naming_frame(index: int, scene: Scene) -> AbstractContextManager[None]:
    return blaming(f"frame {index}") if scene.image.is_series else nullcontext()


def is_void(frame: Any, hints: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    """Whether a frame is blank, or its hints say that the object is absent."""
    if any(not hints[name].any() for name in ("init", "roi") if name in hints):
        return True
    has_only_seeds = "seeds" in hints and "init" not in hints and options["box"] is None
    if options["connected"] and has_only_seeds and not (hints["seeds"] == Label.OBJECT).any():
        return True
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # It may be all NaN.
        return not np.nanmin(frame) < np.nanmax(frame)
