"""Streams on loan to threads."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .driver import Driver


class Streams:
    """They are kept between loans, since CuPy reuses freed memory only on the stream that allocated it."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._idle: defaultdict[int, list[Any]] = defaultdict(list)

    @contextmanager
    def borrow(self, device_id: int) -> Iterator[None]:
        """Make the device current, with a stream that no other thread has. Leaving waits for its work."""
        with self._driver.device(device_id):
            try:
                stream = self._idle[device_id].pop()
            except IndexError:
                stream = self._driver.new_stream()
            with stream:
                try:
                    yield
                finally:
                    self._driver.wait(device_id)
                    self._idle[device_id].append(stream)
