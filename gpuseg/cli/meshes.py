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
    path = tagged(path, f"_t{index}" if scene.image.is_series else "")
    if not (is_done and path.exists()):
        _save(finding.result, index, path, scene, settings)


def _save(result: Result, index: int, path: Path, scene: Scene, settings: Settings) -> None:
    if scene.by_blocks:
        result = as_result(result.mask.compute(), scene.frame(index).compute(), scene)
    vertices, faces = result.surface()
    geometry = scene.image.geometry
    if geometry.nominal or settings.spacing:
        geometry = replace(geometry, steps=dict(zip(geometry.spatial_axes, scene.spacing, strict=True)))
    write_mesh(path, vertices / np.array(scene.spacing), faces, geometry, overwrite=settings.may_replace)
