"""Moving arrays to a backend and back."""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from .arrays import Array, HostArray


class TransferOperations(Protocol):
    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        """Make the device that holds `array` current. Any device will do for a host array."""

    def asarray(self, array: Any) -> Array:
        """Take a NumPy array in native byte order, or any DLPack array in reach, as a C-contiguous array."""

    def to_host(self, array: Array) -> HostArray: ...
