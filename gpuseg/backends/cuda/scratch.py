"""Device memory that reductions share: zero before and after every kernel. See reductions.cuh."""

import threading

import numpy as np

from ..compiled.family import SCRATCH_LENGTH
from ..protocol import Array
from .driver import Driver

REMEMBERED_STREAMS = 32


class Scratch(threading.local):
    """Kernels on one stream take turns, so each stream has its own.

    So has each thread, since the per-thread default streams all go by one handle.
    """

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._of_stream: dict[tuple[int, int], Array] = {}

    def __call__(self, device_id: int, images: int = 1) -> Array:
        """A row for each of at least so many images, for use on the device's current stream."""
        key = device_id, self._driver.current_stream(device_id)
        rows = self._of_stream.get(key)
        if rows is None or len(rows) < images:
            if len(self._of_stream) == REMEMBERED_STREAMS:
                self._of_stream.clear()
            with self._driver.device(device_id):
                rows = self._of_stream[key] = self._driver.xp.zeros((images, SCRATCH_LENGTH), np.int64)
        return rows
