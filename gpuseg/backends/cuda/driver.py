"""The launcher's device end on a real GPU. This is the only module that imports CuPy."""

from contextlib import AbstractContextManager
from types import ModuleType

from .launcher import CompiledKernel
from .sources import Module


class CupyDriver:
    """Compiles with NVRTC and launches on CuPy's current stream."""

    def __init__(self) -> None:
        import cupy

        self.xp: ModuleType = cupy

    def device(self, device_id: int) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.xp.cuda.Device(device_id)
        return context

    def compile(self, module: Module) -> dict[str, CompiledKernel]:
        names = module.instantiations
        compiled = self.xp.RawModule(code=module.source, name_expressions=names)
        return {name: compiled.get_function(name) for name in names}
