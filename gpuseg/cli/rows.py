"""The table's rows for one frame."""

import math
import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..io.formats import suffix_of
from .findings import Finding
from .inputs import Input
from .scenes import Scene
from .settings import Settings
from .wrapping import as_objects

Rows: TypeAlias = dict[str, Any]
"""An array for each column."""


def rows_of(finding: Finding, index: int, one: Input, scene: Scene, settings: Settings) -> Rows:
    """A row for each object, or for each region."""
    fractions = finding.run.get("fractions", ())
    place: dict[str, Any] = {"file": as_text(one), "position": one.position, "frame": index}
    if scene.image.is_series and (interval := scene.image.geometry.interval):
        place["seconds"] = index * interval
    place["unit"] = _unit(scene)

    if finding.regions is not None:
        measures = _of_regions(_measures(finding.regions, index, scene, settings), fractions)
    else:
        measures = _measures(finding.objects, index, scene, settings)
        place["axes"] = scene.image.geometry.spatial_axes
        if (region := settings.keep_region) is not None:
            place |= {"region": region, "fraction": fractions[region - 1] if fractions else math.nan}
        if (parents := finding.parents) is not None:
            measures["parent"] = np.array(
                [parents.get(label, 0) for label in measures["label"].tolist()], int
            )
    count = len(measures["area"])
    return {
        name: np.full(count, value, object) for name, value in place.items() if value is not None
    } | measures


def _measures(labels: Any, index: int, scene: Scene, settings: Settings) -> Rows:
    """Intensities are the file's own, in every channel and with no window."""
    objects, present = as_objects(labels, index, scene)
    measures = objects.table | {"label": present}
    if len(settings.channels) == 1 and scene.whole.channel_axis:
        ending = f"-{scene.whole.channel_index(settings.channels[0])}"
        own = [name for name in measures if name.startswith("intensity") and name.endswith(ending)]
        measures |= {name.removesuffix(ending): measures[name] for name in own}
    return measures


def _of_regions(measures: Rows, fractions: Sequence[float]) -> Rows:
    """The measures that suit a scattered phase. A region that this image lacks has a row too."""
    rows = {"region": np.arange(1, len(fractions) + 1), "fraction": np.array(fractions)}
    for name, column in measures.items():
        if name.startswith(("area", "perimeter", "surface_area", "intensity")):
            rows[name] = np.full(len(fractions), math.nan if name.startswith("intensity") else 0.0)
            rows[name][measures["label"] - 1] = column
    return rows


def as_text(one: Input) -> str:
    """Its path, led by ``./`` if a spreadsheet could take it for a formula, a number or a date."""
    path = str(one.path)
    is_plain = one.path.is_absolute() or (path[0].isalnum() and suffix_of(one.path))
    return (path if is_plain else os.curdir + os.sep + path).encode(errors="backslashreplace").decode()


def _unit(scene: Scene) -> str:
    if scene.unit == "pixel" and len(set(scene.spacing)) > 1:
        return "shortest side of a pixel"
    return scene.unit or "that of --spacing"
