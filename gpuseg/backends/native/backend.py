"""The families of operations as one backend, on NumPy's arrays."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import numpy as reference
from ..compiled import SharedKernels
from ..compiled.family import ONE_BLOCK, SCRATCH_LENGTH, Launch
from ..protocol import Array, HostArray
from .launcher import block_count
from .memory import Recycler
from .operations import CpuKernels


class NativeBackend(CpuKernels, SharedKernels):
    """Implements `gpuseg.backends.protocol.Backend`. Any number of threads may call it at once."""

    name = "native"
    xp = np

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._memory = Recycler()

    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        return reference.device_of(array)

    def asarray(self, array: Any) -> Array:
        host = reference.asarray(array)
        # To NumPy any byte but 0 is true, and Pillow's is 255. To C++ it must be 1.
        if host.dtype == bool and host.view(np.uint8).max(initial=0) > 1:
            return host.view(np.uint8) != 0
        return host if host.flags.aligned else host.copy()

    def to_host(self, array: Array) -> HostArray:
        return reference.to_host(array)

    def gather(self, raw: Array, labels: Array, positions: Array) -> Array:
        if len(positions) and not 0 <= positions.min() <= positions.max() < labels.size:
            raise IndexError(f"positions must lie within the {labels.size} pixels")
        return super().gather(raw, labels, positions)

    def _empty(self, beside: Array, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array:
        return self._memory.empty(shape, dtype)

    def _zeros(self, beside: Array, shape: Sequence[int], dtype: DTypeLike) -> Array:
        return np.zeros(shape, dtype)

    def _upload(self, beside: Array, host: ArrayLike, dtype: DTypeLike = np.float32) -> Array:
        return np.ascontiguousarray(host, dtype)

    def _scratch(self, beside: Array) -> Array:
        return np.zeros(SCRATCH_LENGTH, np.int64)

    def _block_count(self, threads: int) -> int:
        return block_count(threads)

    def _threads_for_phases(self, threads: int) -> int:
        return ONE_BLOCK
