"""Saving a mask with a note of how it was found, from which ``--resume`` reports it again."""

import json
from collections.abc import Iterator
from typing import Any

from .. import io
from ..io.layers import read_layer
from .findings import Finding
from .jobs import Job
from .scenes import Scene
from .settings import Settings

_UNKNOWN_RUN = dict.fromkeys(
    ["model", "backend", "converged", "reason", "confidence", "advice", "iterations"]
)
"""That of a mask with no note."""


def save(job: Job, layers: Any, runs: list[dict[str, Any]], scene: Scene, settings: Settings) -> None:
    note = json.dumps({"gpuseg": {"holds": "mask", "frames": runs}})
    io.write_mask(job.mask, layers, scene.image.geometry, overwrite=settings.force, note=note)


def recall(job: Job, scene: Scene, settings: Settings) -> Iterator[Finding]:
    layer = read_layer(job.mask, scene.image, settings.max_pixels)
    if (shape := layer.colours.shape[:-1]) != scene.image.shape:
        raise ValueError(f"{job.mask}: its shape is {shape} and the image's is {scene.image.shape}")
    is_ours = str(layer.note).startswith('{"gpuseg"')
    runs = json.loads(str(layer.note))["gpuseg"]["frames"] if is_ours else [_UNKNOWN_RUN] * scene.frame_count
    saved = layer.colours[..., 0]
    for frame, run in zip(saved if scene.image.is_series else [saved], runs, strict=True):
        yield Finding(frame != 0, run)
