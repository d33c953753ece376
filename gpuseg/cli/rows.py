"""The table's rows for one frame."""

import os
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
    """A row for each object. Intensities are the file's own, in every channel and with no window."""
    objects, labels = as_objects(finding.objects, index, scene)
    measures = {name: column for name, column in objects.table.items() if name != "label"}
    if len(settings.channels) == 1 and scene.whole.channel_axis:
        ending = f"-{scene.whole.channel_index(settings.channels[0])}"
        own = [name for name in measures if name.startswith("intensity") and name.endswith(ending)]
        measures |= {name.removesuffix(ending): measures[name] for name in own}

    place: dict[str, Any] = {"file": as_text(one), "position": one.position, "frame": index}
    if scene.image.is_series and (interval := scene.image.geometry.interval):
        place["seconds"] = index * interval
    names: Rows = {"label": labels}
    if finding.parents is not None:
        names["parent"] = np.array([finding.parents.get(label, 0) for label in labels.tolist()], int)
    frame = {"unit": _unit(scene), "axes": scene.image.geometry.spatial_axes}
    return _repeated(place, len(labels)) | names | _repeated(frame, len(labels)) | measures


def as_text(one: Input) -> str:
    """Its path, led by ``./`` if a spreadsheet could take it for a formula, a number or a date."""
    path = str(one.path)
    is_plain = one.path.is_absolute() or (path[0].isalnum() and suffix_of(one.path))
    return (path if is_plain else os.curdir + os.sep + path).encode(errors="backslashreplace").decode()


def _unit(scene: Scene) -> str:
    if scene.unit == "pixel" and len(set(scene.spacing)) > 1:
        return "shortest side of a pixel"
    return scene.unit or "that of --spacing"


def _repeated(values: dict[str, Any], count: int) -> Rows:
    return {name: np.full(count, value, object) for name, value in values.items() if value is not None}
