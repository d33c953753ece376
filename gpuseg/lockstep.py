"""Segmenting like images in step, so that they share each launch on a GPU."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

import numpy as np

from .arrays import exact_float, returner, upload
from .backends.per_image import Diverged
from .backends.protocol import BatchBackend
from .inputs import Inputs
from .posing import channels_first, pose_stack
from .result import Result
from .segmentation import run_on
from .settings import Settings

MOST_VALUES = 1 << 26
"""In one batch, which then takes under 3 GB of the device's memory."""
MOST_IMAGES = 4096


def solve_in_step(inputs: list[Inputs], settings: Settings) -> Iterator[tuple[int, Result | None]]:
    """Yield each image's index with its result, or with None if it has to be solved on its own."""
    kinds = (_kind(one, index, settings) for index, one in enumerate(inputs))
    pending = [
        part for group in _groups(range(len(inputs)), kinds) for part in _bounded(group, inputs[group[0]])
    ]
    while pending:
        group = pending.pop()
        batch = settings.backend.batched(len(group)) if len(group) > 1 else None
        if batch is None:
            yield from ((index, None) for index in group)
            continue
        try:
            results = _solve_together([inputs[index] for index in group], settings, batch)
        except Diverged as split:
            pending += _groups(group, split.keys)
        except ValueError:
            # On its own, the image at fault is named.
            pending += [[index] for index in group]
        else:
            yield from zip(group, results, strict=True)


def _kind(inputs: Inputs, index: int, settings: Settings) -> Hashable:
    """Equal for images that can set out together. What follows one image's own course keeps it apart."""
    alone = inputs.has_hints or isinstance(inputs.original, np.ma.MaskedArray)
    if alone or settings.callback is not None or settings.max_iter is not None:
        return index
    place = type(inputs.original).__name__, str(getattr(inputs.original, "device", None))
    return place, inputs.image.shape, inputs.image.dtype, inputs.channel_axis, inputs.spacing


def _groups(indices: Iterable[int], keys: Iterable[Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, key in zip(indices, keys, strict=True):
        groups[key].append(index)
    return list(groups.values())


def _bounded(group: list[int], inputs: Inputs) -> Iterator[list[int]]:
    size = min(max(MOST_VALUES // math.prod(inputs.image.shape), 1), MOST_IMAGES)
    return (group[start : start + size] for start in range(0, len(group), size))


def _solve_together(inputs: list[Inputs], settings: Settings, batch: BatchBackend) -> list[Result]:
    backend, first = settings.backend, inputs[0]
    with backend.device_of(first.original):
        xp = np if isinstance(first.image, np.ndarray) else backend.xp
        stacks = xp.stack([channels_first(one.image, one.channel_axis) for one in inputs])
        raw = batch.hide_images(upload(stacks, backend, exact_float(first.image.dtype)))
        window = tuple(slice(0, size) for size in first.shape)
        run = run_on(pose_stack(raw, first, window, batch, settings.intensities), settings)
        mask, reason = run.solve()
        masks = returner(first.original, backend)(batch.show_images(mask))
        return [run.result(masks[index], reason, index) for index in range(len(inputs))]
