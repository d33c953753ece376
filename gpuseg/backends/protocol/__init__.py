"""What a backend provides: the per-pixel operations that everything else is built from.

All arrays are C-contiguous, live on the backend, and describe one 2D or 3D image.

``stack``  float32 ``(channels, *shape)``; an ``image`` is a stack
``mask``   bool ``shape``, true inside
``labels`` uint8 ``shape``: a `Label` for each pixel
``force``  float32 ``shape``: the cost of putting a pixel inside, so negative inside
``flux``   float32 ``(ndim, *shape)``: a value for the face between each pixel and the
           next along each axis

Where a result has two sides, index 0 is the inside. Ignored pixels enter no statistic.
Only `to_host` waits for the device, and inputs are left alone unless stated.
"""

from typing import Any, Protocol

from .arrays import Array, Force, HostArray, Label, Lookup
from .components import ComponentOperations
from .contrasts import (
    CREST_FADE,
    LEAST_GROUND,
    LEAST_OCTAVE,
    LEAST_PEAK_WEIGHT,
    MOST_TERM,
    OCTAVE_BINS,
    OCTAVES,
    PROFILE_UNIT,
    ContrastOperations,
    Evenness,
)
from .densities import Counted, DensityOperations, Smoothing, SpeedForm, SpeedRule, Speeds
from .forces import MEDIAN_NORMAL_DIFFERENCE, ForceOperations
from .gaussians import GaussianOperations
from .geodesics import GeodesicOperations, TypicalSteps
from .grids import GridOperations, cell_shape
from .images import ImageOperations, Ranges
from .level_sets import Flow, LevelSetOperations
from .objects import ObjectOperations, Shapes, directions
from .regions import RegionOperations, Rims
from .solvers import Faces, Relaxed, Rest, SolverOperations, Stepping, Tally
from .transfers import TransferOperations
from .windows import WindowOperations

__all__ = [
    "CREST_FADE",
    "LEAST_GROUND",
    "LEAST_OCTAVE",
    "LEAST_PEAK_WEIGHT",
    "MEDIAN_NORMAL_DIFFERENCE",
    "MOST_TERM",
    "OCTAVES",
    "OCTAVE_BINS",
    "PROFILE_UNIT",
    "Array",
    "Backend",
    "Counted",
    "Evenness",
    "Faces",
    "Flow",
    "Force",
    "HostArray",
    "Label",
    "Lookup",
    "Ranges",
    "Relaxed",
    "Rest",
    "Rims",
    "Shapes",
    "Smoothing",
    "SpeedForm",
    "SpeedRule",
    "Speeds",
    "Stepping",
    "Tally",
    "TypicalSteps",
    "cell_shape",
    "directions",
]


class Backend(
    TransferOperations,
    ImageOperations,
    GridOperations,
    ContrastOperations,
    DensityOperations,
    ForceOperations,
    SolverOperations,
    LevelSetOperations,
    ComponentOperations,
    ObjectOperations,
    RegionOperations,
    GaussianOperations,
    WindowOperations,
    GeodesicOperations,
    Protocol,
):
    """One implementation of every operation. `gpuseg.backends.numpy` is the reference."""

    @property
    def name(self) -> str: ...

    @property
    def xp(self) -> Any:
        """The array module, for work outside the loop and for users' models."""
