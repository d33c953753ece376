"""The one way to start a kernel. CuPy checks nothing about a launch, so everything is checked here."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..compiled.signatures import Signature
from ..compiled.sources import Module
from .compiler import Compiler
from .driver import Driver
from .scratch import Scratch
from .transfers import Transfers

T = TypeVar("T")

THREADS = 256  # As in threads.cuh.
MAX_BLOCKS = 2048  # Enough to fill any GPU. Kernels stride over what is left.
MAX_BATCH = 65535  # CUDA's limit on gridDim.y.
NULL = np.uint64(0)


def block_count(threads: int) -> int:
    """The width of the grid that is launched for so many threads."""
    return min(-(-threads // THREADS), MAX_BLOCKS)


class Launcher:
    """Launches kernels by name."""

    def __init__(self, driver: Driver, modules: Sequence[Module]) -> None:
        self.driver = driver
        self.xp = driver.xp
        self.scratch, self.transfers = Scratch(driver), Transfers(driver)
        self._signatures = {
            kernel.name: Signature(kernel, self.xp.ndarray, NULL)
            for module in modules
            for kernel in module.kernels
        }
        self._compiled = Compiler(driver, modules)

    def __call__(self, name: str, *arguments: Any, threads: int, batch: int = 1) -> None:
        """Queue a kernel on the current stream of its arrays' device.

        ``threads`` is how many threads one image has work for, and ``batch`` the number of images.
        Template arguments are deduced from the others. ``None`` is a null pointer.
        """
        if threads < 1 or not 1 <= batch <= MAX_BATCH:
            raise ValueError(f"Cannot launch {name} with {threads} threads for each of {batch} images")
        instantiation, values = self._signatures[name].bind(arguments)
        device_id = self._device_id(name, values)
        kernel = self._compiled(instantiation, device_id)
        self.on_device(device_id, kernel, (block_count(threads), batch), (THREADS,), values)

    def on_device(self, device_id: int, call: Callable[..., T], *arguments: Any) -> T:
        """Call with that device current. It nearly always is, and asking costs less than switching."""
        if self.driver.current_device() == device_id:
            return call(*arguments)
        with self.driver.device(device_id):
            return call(*arguments)

    def _device_id(self, name: str, values: tuple[Any, ...]) -> int:
        array_type = self.xp.ndarray
        ids: set[int] = {value.device.id for value in values if isinstance(value, array_type)}
        if len(ids) != 1:
            raise ValueError(f"{name} needs its arrays on one device, not on {sorted(ids)}")
        return ids.pop()
