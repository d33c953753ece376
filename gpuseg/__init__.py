"""Image segmentation by region statistics, on CUDA and NumPy."""

import importlib
from types import ModuleType

from . import datasets, ops
from .api.batches import Results, segment_many
from .api.editor import Editor
from .api.fitting import fit
from .api.partitioning import partition
from .api.segmentation import segment
from .api.series import Series, segment_series, stream_series
from .backends import available_backends
from .engine.progress import State
from .models import (
    AmbiguousRegions,
    Bhattacharyya,
    ChanVese,
    Fit,
    Guided,
    LocalContrast,
    LocalGaussian,
    LogLikelihood,
    RegionCompetition,
)
from .regions.fit import RegionFit
from .results.objects import Objects
from .results.partition import Partition
from .results.result import Result
from .series.tracks import Tracks
from .solvers import Convex, LevelSet

__all__ = [
    "AmbiguousRegions",
    "Bhattacharyya",
    "ChanVese",
    "Convex",
    "Editor",
    "Fit",
    "Guided",
    "LevelSet",
    "LocalContrast",
    "LocalGaussian",
    "LogLikelihood",
    "Objects",
    "Partition",
    "RegionCompetition",
    "RegionFit",
    "Result",
    "Results",
    "Series",
    "State",
    "Tracks",
    "available_backends",
    "datasets",
    "fit",
    "ops",
    "partition",
    "segment",
    "segment_many",
    "segment_series",
    "stream_series",
]


def __getattr__(name: str) -> ModuleType:
    # These import Dask, file readers and matplotlib, which most programs can do without.
    if name in ("chunked", "io", "plot"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
