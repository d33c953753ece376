"""The families of operations as one backend, and the transfers to and from it."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ..protocol import Array, BatchBackend, HostArray
from .densities import DensityKernels
from .forces import ForceKernels
from .gaussians import GaussianKernels
from .geodesics import GeodesicKernels
from .grids import GridKernels
from .images import ImageKernels
from .launcher import MAX_BATCH
from .level_sets import LevelSetKernels
from .relaxation import RelaxationKernels
from .solvers import SolverKernels
from .starts import StartKernels
from .windows import WindowKernels

DLPACK_CUDA_DEVICES = (2, 13)  # kDLCUDA and kDLCUDAManaged


class CudaBackend(
    ImageKernels,
    GridKernels,
    DensityKernels,
    ForceKernels,
    StartKernels,
    SolverKernels,
    RelaxationKernels,
    LevelSetKernels,
    GaussianKernels,
    WindowKernels,
    GeodesicKernels,
):
    """Implements `gpuseg.backends.protocol.Backend`, on each array's own device and the current stream."""

    name = "cuda"

    @property
    def xp(self) -> Any:
        return self.launch.xp

    def batched(self, count: int) -> BatchBackend | None:
        from .batches import CudaBatchBackend  # It derives from this class.

        return CudaBatchBackend(self, count) if 1 <= count <= MAX_BATCH else None

    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        device_id = _cuda_device_id(array)
        return nullcontext() if device_id is None else self.launch.driver.device(device_id)

    def asarray(self, array: Any) -> Array:
        if _cuda_device_id(array) is None:
            host = array if isinstance(array, np.ndarray) else np.from_dlpack(array)
            return self.xp.asarray(np.ascontiguousarray(host))
        with self.device_of(array):
            own = array if isinstance(array, self.xp.ndarray) else self.xp.from_dlpack(array)
            return self.xp.ascontiguousarray(own)

    def to_host(self, array: Array) -> HostArray:
        host: HostArray = self.xp.asnumpy(array)
        return host


def _cuda_device_id(array: Any) -> int | None:
    if not hasattr(array, "__dlpack_device__"):
        return None
    kind, device_id = array.__dlpack_device__()
    return int(device_id) if kind in DLPACK_CUDA_DEVICES else None
