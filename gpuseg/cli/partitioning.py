"""Dividing a scene into regions, for ``--regions``."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import Partition, partition
from .scenes import Scene
from .settings import Settings
from .solving import is_void, naming_frame


def divide(scene: Scene, settings: Settings) -> Iterator[Partition | None]:
    """For each frame, and None for a blank one. In a series, the first frame's regions judge the rest."""
    regions: Any = None if settings.regions == "auto" else settings.regions
    options = {name: scene.options[name] for name in ("channel_axis", "spacing", "smoothness", "backend")}
    has_own_seeds = np.ndim(scene.hints.get("seeds", 0)) > scene.ndim or settings.independent_frames
    is_first = True
    for index in range(scene.frame_count):
        with naming_frame(index, scene):
            frame, hints = scene.frame(index), scene.hints_of(index)
            if "seeds" in hints and not ((is_first or has_own_seeds) and hints["seeds"].any()):
                del hints["seeds"]
            parts = None
            if not (scene.image.is_series and is_void(frame, hints, scene.options)):
                parts = partition(frame, regions, **hints, **options, features=settings.features)
                regions, is_first = regions if settings.independent_frames else parts.fit, False
        yield parts
