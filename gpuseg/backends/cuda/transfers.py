"""Copies between the host and a device.

One core takes six times as long to read an array, or to touch its fresh pages, as the bus takes to carry it.
So threads share a large array out, and each passes its parts through a small pinned buffer.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...threads import BYTES_FOR_A_THREAD, copying_threads, side_by_side
from ..protocol import Array, HostArray
from .driver import Driver

Mover = Callable[[Array, HostArray, HostArray], None]
"""Takes the bytes of a part on the device, its pinned buffer, and the part on the host."""


class Transfers:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def upload(self, host: HostArray) -> Array:
        """A C-contiguous array, to the current device."""
        array = self._driver.xp.empty(host.shape, host.dtype)
        if copying_threads(host.nbytes) > 1:
            self._in_parts(self._up, array, host)
        else:
            array.set(host)
        return array

    def download(self, array: Array) -> HostArray:
        if not (copying_threads(array.nbytes) > 1 and array.flags.c_contiguous):
            return np.asarray(array.get())
        host = np.empty(array.shape, array.dtype)
        self._in_parts(self._down, array, host)
        return host

    def _up(self, part: Array, pinned: HostArray, on_host: HostArray) -> None:
        pinned[:] = on_host
        part.set(pinned)
        self._driver.wait(part.device.id)

    def _down(self, part: Array, pinned: HostArray, on_host: HostArray) -> None:
        on_host[:] = part.get(out=pinned)

    def _in_parts(self, move: Mover, array: Array, host: HostArray) -> None:
        driver, device_id = self._driver, array.device.id
        with driver.device(device_id):
            on_device, on_host = (each.reshape(-1).view(np.uint8) for each in (array, host))

        def move_parts(starts: Iterator[int]) -> None:
            with driver.device(device_id), driver.new_stream():
                pinned = driver.pinned(BYTES_FOR_A_THREAD)
                for start in starts:
                    part = slice(start, start + BYTES_FOR_A_THREAD)
                    move(on_device[part], pinned[: len(on_host[part])], on_host[part])

        driver.wait(device_id)  # The threads' streams do not follow the caller's.
        side_by_side(move_parts, range(0, host.nbytes, BYTES_FOR_A_THREAD), copying_threads(host.nbytes))
