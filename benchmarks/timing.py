"""The stopwatch."""

import gc
import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from .devices import HOST, Device

LONG_SECONDS = 2.0
"""A run this long on the CPU has little to gain from a warm-up, so it is not repeated."""
REPEAT_SECONDS, LEAST_REPEATS = 0.2, 2


class Measurement(NamedTuple):
    value: Any
    seconds: float
    peak_bytes: int | None


def finish(call: Callable[[], Any], device: Device) -> Any:
    """The value of `call`, once the device has really computed it."""
    value = call()
    device.wait()
    return value


def time_once(call: Callable[[], Any], device: Device) -> tuple[Any, float]:
    device.wait()
    start = time.perf_counter()
    value = finish(call, device)
    return value, time.perf_counter() - start


def measure(call: Callable[[], Any], device: Device, quick: bool) -> Measurement:
    """The best time and the peak memory of `call`, after a warm-up."""
    in_system = os.times().system
    first = _weigh(call, device)
    # A virtual machine can take seconds to hand out memory for the first time.
    was_cold = 2 * (os.times().system - in_system) > first.seconds
    if quick or (device is HOST and first.seconds > LONG_SECONDS and not was_cold):
        return first
    gc.collect()  # What the warm-up left would be freed in the next run, and hide part of its peak.
    warm = _weigh(call, device)
    # Weighing slows a run down, so the timed runs are apart from it.
    times: list[float] = []
    while len(times) < LEAST_REPEATS or sum(times) < REPEAT_SECONDS:
        times.append(time_once(call, device)[1])
    return warm._replace(seconds=min(times))


def _weigh(call: Callable[[], Any], device: Device) -> Measurement:
    runs = []
    peak = device.peak_bytes(lambda: runs.append(time_once(call, device)))
    return Measurement(*runs[0], peak)
