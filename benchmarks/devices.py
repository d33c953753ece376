"""Where a method's arrays live: how to move them, wait for them and weigh them."""

import ctypes
import os
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from gpuseg.backends import select_backend
from gpuseg.backends.protocol import Array, HostArray
from gpuseg.threads import thread_count


class Device(Protocol):
    def put(self, array: HostArray) -> Array: ...

    def get(self, array: Array) -> HostArray: ...

    def wait(self) -> None:
        """Return when all queued work is done."""

    def peak_bytes(self, call: Callable[[], object]) -> int | None:
        """Run `call`, and say how far memory in use rose meanwhile, if that can be known."""

    def describe(self) -> str: ...


class Host:
    def put(self, array: HostArray) -> Array:
        return array

    def get(self, array: Array) -> HostArray:
        return np.asarray(array)

    def wait(self) -> None:
        pass

    def peak_bytes(self, call: Callable[[], object]) -> int | None:
        # Resident memory, since tracemalloc is blind to what C++ allocates.
        try:
            # Pages that the allocator kept from earlier runs would be reused unseen.
            ctypes.CDLL("libc.so.6").malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
        except OSError:
            call()
            return None
        before = _resident_peak()
        call()
        return _resident_peak() - before

    def describe(self) -> str:
        name = platform.processor() or platform.machine()
        with suppress(OSError, IndexError):
            name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
        return f"{name}, {thread_count()} of {os.cpu_count()} cores"


class Gpu:
    @property
    def backend(self) -> Any:
        return select_backend("cuda")

    def put(self, array: HostArray) -> Array:
        return self.backend.xp.asarray(array)

    def get(self, array: Array) -> HostArray:
        return array if isinstance(array, np.ndarray) else self.backend.to_host(array)

    def wait(self) -> None:
        driver = self.backend.launch.driver
        driver.wait(driver.current_device())

    def peak_bytes(self, call: Callable[[], object]) -> int | None:
        changes = [0]

        class Ledger(self.backend.xp.cuda.MemoryHook):
            name = "Ledger"

            def malloc_postprocess(self, **event: int) -> None:
                changes.append(event["mem_size"])

            def free_postprocess(self, **event: int) -> None:
                changes.append(-event["mem_size"])

        with Ledger():
            call()
        return int(np.cumsum(changes).max())

    def describe(self) -> str:
        return str(self.backend.launch.driver.describe())


HOST, GPU = Host(), Gpu()


def device_of(backend: str) -> Device:
    return GPU if backend == "cuda" else HOST


def _resident_peak() -> int:
    (kib,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kib)


if __name__ == "__main__":
    print(f"{GPU.describe()}, beside {HOST.describe()}.")
