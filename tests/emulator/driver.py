"""The launcher's device end on the CPU."""

import ctypes
import enum
import functools
import itertools
import threading

import numpy as np

from tests.emulator import build
from tests.emulator.arrays import DeviceArray, Namespace, memory_of

MAX_PARAMETERS = 64


class Order(enum.IntEnum):
    """The order in which blocks, and the threads of a block, take their turns."""

    FORWARD = 0
    BACKWARD = 1
    SHUFFLED = 2  # Threads are also interrupted at random before atomic operations.


class KernelFault(RuntimeError):
    """A kernel did something whose outcome on a GPU is undefined."""


class EmulatedDriver:
    """Runs kernels on fibers, and counts launches and downloads in ``traffic``."""

    def __init__(self, order=Order.FORWARD):
        self.order = order
        self.xp = Namespace()
        self.traffic = self.xp.traffic
        self.compiled, self.launched = [], set()
        self._handles = itertools.count(1)

    def describe(self):
        return "the CPU emulator, whose times say nothing of a GPU"

    def device(self, device_id):
        return _Switch(self.xp.current, "device", device_id)

    def current_device(self):
        return self.xp.current.device

    def current_stream(self, device_id):
        return self.xp.current.stream

    def new_stream(self):
        return _Switch(self.xp.current, "stream", next(self._handles))

    def pinned(self, size):
        return np.full(size, 0xFF, np.uint8)

    def wait(self, device_id):
        """A stream is only a name here: every launch runs at once."""

    def compile(self, module, instantiation):
        self.compiled.append((module, instantiation))
        with _LOADING:
            return functools.partial(self._launch, _load(module)[instantiation])

    def _launch(self, kernel, grid, block, arguments):
        self.traffic.launches += 1
        self.launched.add(kernel.name)
        kernel.run(grid, block, arguments, self.order)


class _Switch:
    """Makes a device or a stream current. Like CuPy's, it can be entered again."""

    def __init__(self, current, kind, number):
        self._current, self._kind, self._number, self._previous = current, kind, number, threading.local()

    def __enter__(self):
        self._previous.number = getattr(self._current, self._kind)
        setattr(self._current, self._kind, self._number)

    def __exit__(self, *error):
        setattr(self._current, self._kind, self._previous.number)


class _Kernel:
    def __init__(self, name, library, number):
        self.name = name
        self.call = getattr(library, f"call_{number}")
        self.shared_memory = [_address_from(library.shared_begin), _address_from(library.shared_end)]
        descriptions = np.zeros((MAX_PARAMETERS, 4), np.int32)
        count = getattr(library, f"describe_{number}")(descriptions.ctypes)
        self.signature = descriptions[:count].tolist()

    def run(self, grid, block, arguments, order):
        values, buffers = self._marshal(arguments)
        addresses = np.array([value.ctypes.data for value in values], np.uintp)
        launch = build.runtime().launch
        launch.restype = ctypes.c_char_p
        fault = launch(
            self.call,
            addresses.ctypes,
            *grid,
            *block,
            order,
            buffers.ctypes,
            len(buffers),
            *self.shared_memory,
        )
        if fault:
            raise KernelFault(f"{self.name}: {fault.decode()}")

    def _marshal(self, arguments):
        """The bytes of each argument, checked against the compiler's view of it, and the memory in reach."""
        if len(arguments) != len(self.signature):
            raise KernelFault(f"{self.name}: {len(arguments)} arguments for {len(self.signature)} parameters")
        values, buffers = [], []
        for position, argument in enumerate(arguments):
            is_pointer, is_writable, size, is_float = self.signature[position]
            is_array = isinstance(argument, DeviceArray)
            value = memory_of(argument) if is_array else np.asarray(argument)
            is_null = is_pointer and isinstance(argument, np.uint64) and argument == 0
            if not is_null and (is_array, value.itemsize, value.dtype.kind == "f") != (
                is_pointer,
                size,
                is_float,
            ):
                raise KernelFault(f"{self.name}: wrong type for argument {position}")
            if is_array:
                buffers.append((value.ctypes.data, value.nbytes, value.itemsize, is_writable))
                value = np.array(value.ctypes.data, np.uintp)
            values.append(value)
        return values, np.array(buffers, np.uintp)


_LOADING = threading.Lock()


@functools.cache
def _load(module):
    names = module.instantiations
    library = build.kernel_library(module.source, names)
    return {name: _Kernel(name, library, number) for number, name in enumerate(names)}


def _address_from(function):
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function())
