"""What the CUDA and the native backend share: the launches of the kernels in ``kernels/``."""

from .contrasts import ContrastKernels
from .densities import DensityKernels
from .forces import ForceKernels
from .gaussians import GaussianKernels
from .geodesics import GeodesicKernels
from .grids import GridKernels
from .images import ImageKernels
from .level_sets import LevelSetKernels
from .objects import ObjectKernels
from .regions import RegionKernels
from .solvers import SolverKernels
from .windows import WindowKernels


class SharedKernels(
    ImageKernels,
    GridKernels,
    ContrastKernels,
    DensityKernels,
    ForceKernels,
    SolverKernels,
    LevelSetKernels,
    GaussianKernels,
    ObjectKernels,
    RegionKernels,
    WindowKernels,
    GeodesicKernels,
):
    """Every operation that a GPU and a CPU launch alike."""
