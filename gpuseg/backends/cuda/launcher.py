"""The one way to start a kernel. CuPy checks nothing about a launch, so everything is checked here."""

from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from .arguments import NULL, caster
from .driver import CompiledKernel, Driver
from .scratch import Scratch
from .sources import TEMPLATE_ARGUMENTS, Kernel, Module

THREADS = 256  # As in threads.cuh.
MAX_BLOCKS = 2048  # Enough to fill any GPU. Kernels stride over what is left.
MAX_BATCH = 65535  # CUDA's limit on gridDim.y.


class Launch(Protocol):
    """What the families need of a `Launcher`."""

    driver: Driver
    xp: ModuleType
    scratch: Scratch

    def __call__(self, name: str, *arguments: Any, threads: int, batch: int = 1) -> None: ...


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
            kernel.name: _Signature(module, kernel, self.xp.ndarray)
            for module in modules
            for kernel in module.kernels
        }
        self._compiled: dict[tuple[Module, int], Mapping[str, CompiledKernel]] = {}

    def __call__(self, name: str, *arguments: Any, threads: int, batch: int = 1) -> None:
        """Queue a kernel on the current stream of its arrays' device.

        ``threads`` is how many threads one image has work for, and ``batch`` the number of images.
        Template arguments are deduced from the others. ``None`` is a null pointer.
        """
        if threads < 1 or not 1 <= batch <= MAX_BATCH:
            raise ValueError(f"Cannot launch {name} with {threads} threads for each of {batch} images")
        signature = self._signatures[name]
        values = signature.cast(arguments)
        instantiation, device_id = signature.instantiation(arguments), signature.device_id(values)
        key = signature.module, device_id
        with self.driver.device(device_id):
            if key not in self._compiled:
                self._compiled[key] = self.driver.compile(signature.module)
            self._compiled[key][instantiation]((block_count(threads), batch), (THREADS,), values)


class _Signature:
    """The checks of one kernel's arguments, with all that depends only on the kernel worked out."""

    def __init__(self, module: Module, kernel: Kernel, array_type: type) -> None:
        self.module, self._kernel = module, kernel
        numbered = list(enumerate(kernel.parameters))
        self._casters = [caster(parameter, array_type) for parameter in kernel.parameters]
        self._arrays = [at for at, parameter in numbered if parameter.is_array]
        self._witnesses = {
            "D": [at for at, parameter in numbered if parameter.is_per_axis],
            "Real": [at for at, parameter in numbered if parameter.type_name == "Real"],
        }

    def cast(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        name = self._kernel.name
        if len(arguments) != len(self._casters):
            raise TypeError(f"{name} takes {len(self._casters)} arguments, not {len(arguments)}")
        values: list[Any] = []
        try:
            for cast, argument in zip(self._casters, arguments, strict=True):
                values.append(cast(argument))
        except (TypeError, OverflowError) as error:
            raise TypeError(
                f"{name}, argument {self._kernel.parameters[len(values)].name}: {error}"
            ) from error
        return tuple(values)

    def instantiation(self, arguments: tuple[Any, ...]) -> str:
        deduced = [self._deduce(parameter, arguments) for parameter in self._kernel.template_parameters]
        return self._kernel.instantiation(tuple(deduced))

    def device_id(self, values: tuple[Any, ...]) -> int:
        ids: set[int] = {values[at].device.id for at in self._arrays if values[at] is not NULL}
        if len(ids) != 1:
            raise ValueError(f"{self._kernel.name} needs its arrays on one device, not on {sorted(ids)}")
        return ids.pop()

    def _deduce(self, parameter: str, arguments: tuple[Any, ...]) -> str:
        name_of = _axis_count if parameter == "D" else _real_name
        found = {name_of(arguments[at]) for at in self._witnesses[parameter]}
        name, allowed = self._kernel.name, TEMPLATE_ARGUMENTS[parameter]
        if len(found) != 1 or not found.issubset(allowed):
            raise TypeError(
                f"{name} needs {parameter} to be one of {allowed} throughout, not {sorted(found)}"
            )
        return found.pop()


def _axis_count(values: Any) -> str:
    return str(len(values))


def _real_name(array: Any) -> str:
    return "double" if array.dtype == np.float64 else "float"
