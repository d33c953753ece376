"""The families of operations as one backend, and the transfers to and from it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..compiled import SharedKernels
from ..protocol import Array, HostArray
from .boxes import BoxKernels
from .distances import DistanceKernels
from .launcher import Launcher, block_count
from .moments import MomentKernels
from .relaxation import RelaxationKernels

DLPACK_CUDA_DEVICES = (2, 13)  # kDLCUDA and kDLCUDAManaged


class CudaBackend(BoxKernels, DistanceKernels, MomentKernels, RelaxationKernels, SharedKernels):
    """Implements `gpuseg.backends.protocol.Backend`, on each array's own device and the current stream."""

    name = "cuda"
    launch: Launcher

    def __init__(self, launch: Launcher) -> None:
        self.launch = launch

    @property
    def xp(self) -> Any:
        return self.launch.xp

    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        device_id = _cuda_device_id(array)
        return nullcontext() if device_id is None else self.launch.driver.device(device_id)

    def asarray(self, array: Any) -> Array:
        with self.device_of(array):
            if _cuda_device_id(array) is None:
                host = array if isinstance(array, np.ndarray) else np.from_dlpack(array)
                array = self.launch.transfers.upload(np.ascontiguousarray(host))
            elif not isinstance(array, self.xp.ndarray):
                array = self.xp.from_dlpack(array)
            # To NumPy any byte but 0 is true, and Pillow's is 255. To C++ it must be 1.
            return self.xp.ascontiguousarray(array.view(np.uint8) != 0 if array.dtype == bool else array)

    def to_host(self, array: Array) -> HostArray:
        return (
            self.launch.transfers.download(array) if isinstance(array, self.xp.ndarray) else np.asarray(array)
        )

    def _empty(self, beside: Array, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array:
        return self.launch.on_device(beside.device.id, self.xp.empty, tuple(shape), dtype)

    def _zeros(self, beside: Array, shape: Sequence[int], dtype: DTypeLike) -> Array:
        return self.launch.on_device(beside.device.id, self.xp.zeros, tuple(shape), dtype)

    def _upload(self, beside: Array, host: ArrayLike, dtype: DTypeLike = np.float32) -> Array:
        upload = self.launch.transfers.upload
        return self.launch.on_device(beside.device.id, upload, np.ascontiguousarray(host, dtype))

    def _scratch(self, beside: Array) -> Array:
        return self.launch.scratch(beside.device.id)

    def _block_count(self, threads: int) -> int:
        return block_count(threads)

    def _threads_for_phases(self, threads: int) -> int:
        return threads


def _cuda_device_id(array: Any) -> int | None:
    if not hasattr(array, "__dlpack_device__"):
        return None
    kind, device_id = array.__dlpack_device__()
    return int(device_id) if kind in DLPACK_CUDA_DEVICES else None
