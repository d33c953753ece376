"""Masks and labels that the command holds, as the library's objects, which it can measure and draw."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import Objects, Partition, Result
from ..api.series import Series
from ..backends import select_backend
from ..image.arrays import is_chunked
from ..image.inputs import check_inputs
from ..results.source import Source
from ..series.records import Kind, Recorder
from .scenes import Scene


def as_result(mask: Any, frame: Any, scene: Scene) -> Result:
    kind = Result
    if is_chunked(mask):
        from ..chunked import ChunkedResult as kind
    backend = scene.options["backend"]
    source = _source(frame, scene.image.channel_axis, mask.shape, backend)
    return kind(
        mask, None, select_backend(backend).name, (), "rested", math.nan, scene.spacing, backend, source
    )


def as_objects(labels: Any, index: int, scene: Scene) -> tuple[Objects, Any]:
    """With all of the file's own values in that frame. They are numbered anew, so their labels come too."""
    present = np.asarray(np.unique(labels))
    present, backend = present[present > 0], scene.options["backend"]
    values = scene.whole.in_frame(index).values
    source = _source(scene.at_hand(values), scene.whole.channel_axis, labels.shape, backend)
    if is_chunked(labels):
        from ..chunked.tables import ChunkedObjects

        return ChunkedObjects(labels.astype(np.int32), scene.spacing, len(present), backend, source), present
    numbers = np.zeros(present.max(initial=0).item() + 1, np.int32)
    numbers[present] = np.arange(1, len(present) + 1)
    return Objects(numbers[labels], scene.spacing, len(present), backend, source), present


def as_series(results: Iterable[Result], scene: Scene) -> Series:
    recorder = Recorder(scene.image.pixels, scene.image.channel_axis)
    records = [recorder.record(index, result) for index, result in enumerate(results)]
    return Series(records, Kind(np.empty(0), scene.options["backend"], False))


def for_drawing(labels: Any, spacing: tuple[float, ...], are_regions: bool) -> Objects | Partition:
    """It has only what a picture needs."""
    unknown: Any = None
    if are_regions:
        return Partition(labels, unknown, math.nan, "numpy", spacing, "numpy", unknown)
    return Objects(labels, spacing, int(labels.max()), "numpy", unknown)


def _source(pixels: Any, channel_axis: int | None, shape: tuple[int, ...], backend: str) -> Source:
    whole = tuple(slice(0, size) for size in shape)
    if not is_chunked(pixels):
        return Source.copied_from(
            check_inputs(pixels, select_backend(backend), channel_axis=channel_axis), whole
        )
    from ..chunked.inputs import lazy_stack

    return Source(lazy_stack(pixels, channel_axis), whole, channel_axis is not None)
