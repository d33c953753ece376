"""The surfaces that ``--mesh`` saves."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import Result
from ..io.meshes import write_mesh
from ..io.stacks import MOST_IN_MEMORY
from .findings import Finding
from .jobs import tagged
from .scenes import Scene
from .settings import Settings
from .wrapping import as_result


def check_meshable(scene: Scene) -> None:
    if scene.ndim != 3:
        raise ValueError("--mesh needs a volume, and this is a picture")
    if (size := math.prod(scene.image.shape[-3:])) > MOST_IN_MEMORY and scene.by_blocks:
        raise ValueError(
            f"--mesh needs the volume in memory, and its {size:,} voxels are too many; name a coarser level"
        )


def save_meshes(
    finding: Finding, index: int, path: Path, scene: Scene, settings: Settings, is_done: bool
) -> None:
    """One for the object, or one for each region."""
    path = tagged(path, f"_t{index}" if scene.image.is_series else "")
    masks = {path: finding.result.mask}
    if finding.regions is not None:
        numbers = range(1, len(finding.run["fractions"]) + 1)
        masks = {tagged(path, f"_region{number}"): finding.regions == number for number in numbers}
    for path, mask in masks.items():
        if not (is_done and path.exists()):
            frame = scene.frame(index)
            whole = (mask.compute(), frame.compute()) if scene.by_blocks else (mask, frame)
            _save(as_result(*whole, scene), path, scene, settings)


def _save(result: Result, path: Path, scene: Scene, settings: Settings) -> None:
    vertices, faces = result.surface()
    geometry = scene.image.geometry
    if geometry.nominal or settings.spacing:
        geometry = replace(geometry, steps=dict(zip(geometry.spatial_axes, scene.spacing, strict=True)))
    write_mesh(path, vertices / np.array(scene.spacing), faces, geometry, overwrite=settings.may_replace)
