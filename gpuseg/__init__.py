"""Two-region image segmentation by region statistics, on CUDA and NumPy."""

from . import datasets, ops
from .backends import available_backends
from .batches import Results, segment_many
from .fitting import fit
from .models import (
    AmbiguousRegions,
    Bhattacharyya,
    ChanVese,
    Fit,
    Guided,
    LocalGaussian,
    LogLikelihood,
    RegionCompetition,
)
from .result import Result, State
from .segmentation import segment
from .solvers import Convex, LevelSet

__all__ = [
    "AmbiguousRegions",
    "Bhattacharyya",
    "ChanVese",
    "Convex",
    "Fit",
    "Guided",
    "LevelSet",
    "LocalGaussian",
    "LogLikelihood",
    "RegionCompetition",
    "Result",
    "Results",
    "State",
    "available_backends",
    "datasets",
    "fit",
    "ops",
    "segment",
    "segment_many",
]
