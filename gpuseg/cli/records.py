"""Saving a mask with a note of how it was found, from which ``--resume`` reports it again."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .. import io
from ..io.layers import read_layer
from .findings import Finding
from .jobs import Job
from .runs import UNKNOWN_RUN, Run, fractions_of
from .scenes import Scene
from .settings import Settings
from .wrapping import as_result


def save(
    job: Job,
    layers: Sequence[Any],
    runs: Sequence[Run],
    parents: Mapping[int, int] | None,
    scene: Scene,
    settings: Settings,
) -> None:
    note = json.dumps({"gpuseg": {"holds": settings.saves, "frames": runs, "parents": parents}})
    write = io.write_mask if settings.saves == "a mask" else io.write_labels
    whole = np.stack(layers) if scene.image.is_series else layers[0]
    write(job.mask, whole, scene.image.geometry, overwrite=settings.force, note=note)


def recall(job: Job, scene: Scene, settings: Settings) -> Iterator[Finding]:
    """A file with no note is taken to hold what would be saved now."""
    layer = read_layer(job.mask, scene.image, settings.max_pixels)
    if (shape := layer.colours.shape[:-1]) != scene.image.shape:
        raise ValueError(f"{job.mask}: its shape is {shape} and the image's is {scene.image.shape}")
    note: dict[str, Any] = {
        "holds": settings.saves,
        "frames": [UNKNOWN_RUN] * scene.frame_count,
        "parents": None,
    }
    if str(layer.note).startswith('{"gpuseg"'):
        note = json.loads(str(layer.note))["gpuseg"]
    if note["holds"] != settings.saves:
        raise ValueError(f"{job.mask}: it holds {note['holds']}, not {settings.saves}; move it away")
    parents = note["parents"] and {int(label): parent for label, parent in note["parents"].items()}

    saved = layer.colours[..., 0] if layer.indices is None else layer.indices
    for index, run in enumerate(note["frames"]):
        labels = scene.at_hand(saved[index] if scene.image.is_series else saved).astype(np.int32)
        result = as_result(labels != 0, scene.frame(index), scene)
        if settings.saves_regions:
            count = max(len(run.get("fractions", ())), int(labels.max()))
            yield Finding(result, run | {"fractions": fractions_of(labels, count)}, regions=labels)
        else:
            yield Finding(result, run, objects=labels if settings.objects else None, parents=parents)
