"""Several images on a GPU at once: a thread and a stream for each."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..image.arrays import readable, returner
from ..image.inputs import Inputs
from ..results.result import Result
from ..threads import thread_count

if TYPE_CHECKING:
    from ..backends.cuda import CudaBackend

MOST_STREAMS = 4
"""The threads share one interpreter, so they gain only the time that each waits for the device."""
MOST_PIXELS = 1 << 22
"""A larger image keeps a GPU busy by itself, and several might not fit its memory."""


def solve_on_streams(
    backend: "CudaBackend", inputs: Sequence[Inputs], solve: Callable[[int], Result]
) -> Iterator[Result]:
    """`solve` for each index in order. The results are as if made on the caller's stream."""
    threads = min(MOST_STREAMS, thread_count(), len(inputs))
    if threads == 1 or any(math.prod(each.shape) > MOST_PIXELS for each in inputs):
        yield from map(solve, range(len(inputs)))
        return

    driver = backend.launch.driver
    devices = [driver.current_device() if _on_host(each) else each.image.device.id for each in inputs]
    for device in set(devices):
        driver.wait(device)  # The caller's stream may still be writing the images or their hints.

    def solve_apart(index: int) -> Result:
        with backend.streams.borrow(devices[index]):
            return solve(index)

    with ThreadPoolExecutor(threads) as pool:
        for each, result in zip(inputs, pool.map(solve_apart, range(len(inputs))), strict=True):
            yield result if _on_host(each) else _adopted(result, backend)


def _on_host(inputs: Inputs) -> bool:
    return isinstance(inputs.image, np.ndarray)


def _adopted(result: Result, backend: "CudaBackend") -> Result:
    """Copy the mask to the caller's stream.

    Freed memory goes straight back to the stream that allocated it, even while another is reading it.
    """
    with backend.device_of(result.mask):
        copy = readable(result.mask, "mask", backend).copy()
        mask = returner(result.mask, backend)(copy)
        backend.launch.driver.wait(copy.device.id)
    return replace(result, mask=mask)
