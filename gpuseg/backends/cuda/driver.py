"""The launcher's device end. This is the only module that imports CuPy."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any, Protocol

import numpy as np
from numpy.lib import NumpyVersion

from ..compiled.sources import Module
from ..protocol import HostArray

OLDEST_CUPY = "14.2.0"
"""Those before it compile templates anew in every process."""
STANDARD = "c++17"
CUDA_ERROR_STUB_LIBRARY, CUDA_ERROR_NO_DEVICE = 34, 100

CompiledKernel = Callable[[tuple[int, ...], tuple[int, ...], tuple[Any, ...]], None]
"""Takes the grid, the block and the arguments, as ``cupy.RawKernel`` does."""


class NoGpuError(RuntimeError):
    """This process can see no NVIDIA GPU."""


class Driver(Protocol):
    """The device's end of the launcher: CuPy, or the tests' emulator."""

    @property
    def xp(self) -> ModuleType:
        """The array namespace."""

    def describe(self) -> str:
        """The current device and its software, for reports."""

    def device(self, device_id: int) -> AbstractContextManager[object]:
        """A context in which arrays are allocated, and kernels run, on that device."""

    def current_device(self) -> int:
        """This thread's device."""

    def current_stream(self, device_id: int) -> int:
        """The handle of the stream that this thread's launches on that device go to."""

    def new_stream(self) -> AbstractContextManager[object]:
        """A context in which the current device's work goes to a stream that waits for no other."""

    def pinned(self, size: int) -> HostArray:
        """Bytes on the host that a device can reach by itself."""

    def wait(self, device_id: int) -> None:
        """Return when all work on that device's current stream is done."""

    def compile(self, module: Module, instantiation: str) -> CompiledKernel:
        """One of the module's instantiations, for the current device."""


class CupyDriver:
    """Compiles with NVRTC and launches on CuPy's current stream."""

    def __init__(self) -> None:
        import cupy

        self.xp: ModuleType = cupy
        _check_gpu(cupy.cuda.runtime)
        if NumpyVersion(cupy.__version__) < OLDEST_CUPY:
            raise RuntimeError(f"CuPy is {cupy.__version__}, and must be {OLDEST_CUPY} or later")

    def describe(self) -> str:
        runtime = self.xp.cuda.runtime
        name = runtime.getDeviceProperties(self.current_device())["name"].decode()
        major, minor = divmod(runtime.driverGetVersion() // 10, 100)
        return f"{name} with a CUDA {major}.{minor} driver and CuPy {self.xp.__version__}"

    def device(self, device_id: int) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.xp.cuda.Device(device_id)
        return context

    def current_device(self) -> int:
        return int(self.xp.cuda.runtime.getDevice())

    def current_stream(self, device_id: int) -> int:
        return int(self.xp.cuda.get_current_stream(device_id).ptr)

    def new_stream(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.xp.cuda.Stream(non_blocking=True)
        return context

    def pinned(self, size: int) -> HostArray:
        return np.frombuffer(self.xp.cuda.alloc_pinned_memory(size), np.uint8, size)

    def wait(self, device_id: int) -> None:
        with self.device(device_id):
            self.xp.cuda.get_current_stream().synchronize()

    def compile(self, module: Module, instantiation: str) -> CompiledKernel:
        compiled = self.xp.RawModule(
            code=module.source_for(instantiation),
            options=(f"--std={STANDARD}",),
            name_expressions=[instantiation],
        )
        kernel: CompiledKernel = compiled.get_function(instantiation)
        return kernel


def _check_gpu(runtime: ModuleType) -> None:
    try:
        runtime.getDeviceCount()
    except runtime.CUDARuntimeError as error:
        if error.status in (CUDA_ERROR_STUB_LIBRARY, CUDA_ERROR_NO_DEVICE):
            raise NoGpuError(f"there is no GPU ({error})") from error
        # A missing driver gives the error of one that is too old.
        if runtime.driverGetVersion() == 0:
            raise NoGpuError("there is no GPU: no NVIDIA driver is installed") from error
        raise
