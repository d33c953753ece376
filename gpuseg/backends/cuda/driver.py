"""The launcher's device end. This is the only module that imports CuPy."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any, Protocol

from ..compiled.sources import Module

CompiledKernel = Callable[[tuple[int, ...], tuple[int, ...], tuple[Any, ...]], None]
"""Takes the grid, the block and the arguments, as ``cupy.RawKernel`` does."""


class Driver(Protocol):
    """The device's end of the launcher: CuPy, or the tests' emulator."""

    @property
    def xp(self) -> ModuleType:
        """The array namespace."""

    def device(self, device_id: int) -> AbstractContextManager[object]:
        """A context in which arrays are allocated, and kernels run, on that device."""

    def current_stream(self, device_id: int) -> int:
        """The handle of the stream that this thread's launches on that device go to."""

    def compile(self, module: Module) -> Mapping[str, CompiledKernel]:
        """Each of the module's instantiations, for the current device."""


class CupyDriver:
    """Compiles with NVRTC and launches on CuPy's current stream."""

    def __init__(self) -> None:
        import cupy

        self.xp: ModuleType = cupy

    def device(self, device_id: int) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.xp.cuda.Device(device_id)
        return context

    def current_stream(self, device_id: int) -> int:
        return int(self.xp.cuda.get_current_stream(device_id).ptr)

    def compile(self, module: Module) -> dict[str, CompiledKernel]:
        names = module.instantiations
        compiled = self.xp.RawModule(code=module.source, name_expressions=names)
        return {name: compiled.get_function(name) for name in names}
