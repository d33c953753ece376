"""Several regions in a scene. This runs on the jobs' thread."""

from typing import Any, NamedTuple

import numpy as np

from ..api.partitioning import partition
from ..backends.protocol import HostArray
from ..results.tables import Table
from .drafts import Report
from .hints import Dabs
from .scenes import Scene


class Regions(NamedTuple):
    labels: HostArray
    table: Table
    confidence: float


def find_regions(scene: Scene, dabs: Dabs | None, smoothness: float, report: Report) -> Regions:
    """The frame with the `dabs`, or else the first, settles the regions of all."""
    options: dict[str, Any] = scene.options | {"smoothness": smoothness}
    taught = dabs.frame if dabs else 0
    first = partition(scene.frame(taught), seeds=dabs.seeds if dabs else None, **options)
    names = dabs.labels if dabs else np.arange(1, len(first.fractions) + 1, dtype="uint8")
    labels, fractions = np.zeros(scene.shape, names.dtype), []
    for time, frame in enumerate(scene.frames_of(labels)):
        report(time, scene.length)
        parts = first if time == taught else partition(scene.frame(time), first.fit, **options)
        frame[:] = np.insert(names, 0, 0)[parts.labels]
        fractions.append(parts.fractions)
    table = {"frame": np.arange(scene.length).repeat(len(names))} if scene.is_series else {}
    table |= {"label": np.tile(names, scene.length), "fraction": np.concatenate(fractions)}
    return Regions(labels, table, first.confidence)
