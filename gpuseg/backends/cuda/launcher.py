"""The one way to start a kernel. CuPy checks nothing about a launch, so everything is checked here."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from .sources import DTYPES, TEMPLATE_ARGUMENTS, Kernel, Module, Parameter

THREADS = 256  # As in threads.cuh.
MAX_BLOCKS = 2048  # Enough to fill any GPU. Kernels stride over what is left.
MAX_BATCH = 65535  # CUDA's limit on gridDim.y.

CompiledKernel = Callable[[tuple[int, ...], tuple[int, ...], tuple[Any, ...]], None]
"""Takes the grid, the block and the arguments, as ``cupy.RawKernel`` does."""


class Driver(Protocol):
    """The device's end of the launcher: CuPy, or the tests' emulator."""

    @property
    def xp(self) -> ModuleType:
        """The array namespace."""

    def device(self, device_id: int) -> AbstractContextManager[object]:
        """A context in which arrays are allocated, and kernels run, on that device."""

    def compile(self, module: Module) -> Mapping[str, CompiledKernel]:
        """Each of the module's instantiations, for the current device."""


def block_count(threads: int) -> int:
    """The width of the grid that is launched for so many threads."""
    return min(-(-threads // THREADS), MAX_BLOCKS)


class Launcher:
    """Compiles each module on its first use on a device, and launches its kernels by name."""

    def __init__(self, driver: Driver, modules: Iterable[Module]) -> None:
        self.driver = driver
        self.xp = driver.xp
        self._kernels = {kernel.name: (module, kernel) for module in modules for kernel in module.kernels}
        self._compiled: dict[tuple[Module, int], Mapping[str, CompiledKernel]] = {}

    def __call__(self, name: str, *arguments: Any, threads: int, batch: int = 1) -> None:
        """Queue a kernel on the current stream of its arrays' device.

        ``threads`` is how many threads one image has work for, and ``batch`` the number of images.
        Template arguments are deduced from the others. ``None`` is a null pointer.
        """
        module, kernel = self._kernels[name]
        if len(arguments) != len(kernel.parameters):
            raise TypeError(f"{name} takes {len(kernel.parameters)} arguments, not {len(arguments)}")
        if threads < 1 or not 1 <= batch <= MAX_BATCH:
            raise ValueError(f"Cannot launch {name} with {threads} threads for each of {batch} images")
        values = tuple(self._cast(kernel, *pair) for pair in zip(kernel.parameters, arguments, strict=True))
        deduced = tuple(_deduce(kernel, parameter, arguments) for parameter in kernel.template_parameters)
        device_id = self._device_id(kernel, values)
        with self.driver.device(device_id):
            if (module, device_id) not in self._compiled:
                self._compiled[module, device_id] = self.driver.compile(module)
            compiled = self._compiled[module, device_id][kernel.instantiation(deduced)]
            compiled((block_count(threads), batch), (THREADS,), values)

    def _cast(self, kernel: Kernel, parameter: Parameter, value: Any) -> Any:
        try:
            if parameter.is_array:
                return self._as_pointer(parameter.type_name, value)
            dtype = np.dtype(DTYPES[parameter.type_name])
            return _as_struct(dtype, value) if parameter.is_struct else _as_number(dtype, value)
        except (TypeError, OverflowError) as error:
            raise TypeError(f"{kernel.name}, argument {parameter.name}: {error}") from error

    def _as_pointer(self, type_name: str, array: Any) -> Any:
        if array is None:
            return np.uint64(0)
        if not isinstance(array, self.xp.ndarray):
            raise TypeError(f"expected a device array, not {type(array).__name__}")
        dtype = np.dtype(DTYPES[_real_name(array) if type_name == "Real" else type_name])
        if array.dtype != dtype:
            raise TypeError(f"expected {dtype}, not {array.dtype}")
        if not array.flags.c_contiguous:
            raise TypeError("expected a C-contiguous array")
        return array

    def _device_id(self, kernel: Kernel, values: tuple[Any, ...]) -> int:
        ids: set[int] = {value.device.id for value in values if isinstance(value, self.xp.ndarray)}
        if len(ids) != 1:
            raise ValueError(f"{kernel.name} needs its arrays on one device, not on {sorted(ids)}")
        return ids.pop()


def _as_number(dtype: np.dtype[Any], value: Any) -> Any:
    # A device scalar would convert too, but by a hidden download.
    if not isinstance(value, int | float | np.number | np.bool_):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    if dtype.kind == "f":
        return dtype.type(value)
    if not isinstance(value, int | np.integer | np.bool_):
        raise TypeError(f"expected an integer, not {value}")
    return dtype.type(int(value))  # NumPy checks the range of a Python integer, and wraps its own.


def _as_struct(dtype: np.dtype[Any], values: Iterable[Any]) -> Any:
    """CuPy passes a NumPy array of one record by value."""
    numbers = [_as_number(dtype, value) for value in values]
    return np.array([(numbers,)], dtype=[("values", dtype, (len(numbers),))])


def _deduce(kernel: Kernel, template_parameter: str, arguments: tuple[Any, ...]) -> str:
    pairs = zip(kernel.parameters, arguments, strict=True)
    if template_parameter == "D":
        found = {str(len(value)) for parameter, value in pairs if parameter.is_per_axis}
    else:
        found = {_real_name(value) for parameter, value in pairs if parameter.type_name == "Real"}
    allowed = TEMPLATE_ARGUMENTS[template_parameter]
    if len(found) != 1 or not found.issubset(allowed):
        raise TypeError(
            f"{kernel.name} needs {template_parameter} to be one of {allowed} throughout, not {sorted(found)}"
        )
    return found.pop()


def _real_name(array: Any) -> str:
    return "double" if array.dtype == np.float64 else "float"
