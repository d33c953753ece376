"""The one way to start a kernel. CuPy checks nothing about a launch, so everything is checked here."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

from ..compiled.signatures import Signature
from ..compiled.sources import Module
from .driver import CompiledKernel, Driver
from .notice import CompileNotice
from .scratch import Scratch

THREADS = 256  # As in threads.cuh.
MAX_BLOCKS = 2048  # Enough to fill any GPU. Kernels stride over what is left.
MAX_BATCH = 65535  # CUDA's limit on gridDim.y.


def block_count(threads: int) -> int:
    """The width of the grid that is launched for so many threads."""
    return min(-(-threads // THREADS), MAX_BLOCKS)


class Launcher:
    """Compiles each module on its first use on a device, and launches its kernels by name."""

    def __init__(self, driver: Driver, modules: Iterable[Module]) -> None:
        self.driver = driver
        self.xp = driver.xp
        self.scratch = Scratch(driver)
        self._signatures = {
            kernel.name: (module, Signature(kernel, self.xp.ndarray))
            for module in modules
            for kernel in module.kernels
        }
        self._compiled: dict[tuple[Module, int], Mapping[str, CompiledKernel]] = {}
        self._compiling, self._notice = threading.Lock(), CompileNotice()

    def __call__(self, name: str, *arguments: Any, threads: int, batch: int = 1) -> None:
        """Queue a kernel on the current stream of its arrays' device.

        ``threads`` is how many threads one image has work for, and ``batch`` the number of images.
        Template arguments are deduced from the others. ``None`` is a null pointer.
        """
        if threads < 1 or not 1 <= batch <= MAX_BATCH:
            raise ValueError(f"Cannot launch {name} with {threads} threads for each of {batch} images")
        module, signature = self._signatures[name]
        values = signature.cast(arguments)
        instantiation, device_id = signature.instantiation(arguments), self._device_id(name, values)
        key = module, device_id
        with self.driver.device(device_id):
            if key not in self._compiled:
                self._compile(module, device_id)
            self._compiled[key][instantiation]((block_count(threads), batch), (THREADS,), values)

    def _compile(self, module: Module, device_id: int) -> None:
        with self._compiling, self._notice.if_slow():
            if (module, device_id) not in self._compiled:
                self._compiled[module, device_id] = self.driver.compile(module)

    def _device_id(self, name: str, values: tuple[Any, ...]) -> int:
        ids: set[int] = {value.device.id for value in values if isinstance(value, self.xp.ndarray)}
        if len(ids) != 1:
            raise ValueError(f"{name} needs its arrays on one device, not on {sorted(ids)}")
        return ids.pop()
