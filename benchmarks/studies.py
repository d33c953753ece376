"""The report's tables that compare gpuseg's backends only with one another."""

import math
import multiprocessing
import os
import tempfile
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from gpuseg.backends import select_backend

from . import kernels, scenes
from .devices import HOST, device_of
from .markdown import NOTHING, duration, size, table
from .methods import gpuseg_on
from .scenes import Shape
from .timing import measure, time_once

KERNEL_SIDES = {"cuda": 8192, "numpy": 2048}
KERNEL_SIDE = 4096
"""Each is meant to overflow the caches, as far as the backend's speed allows."""
GPU_BURST = 10
"""Calls queued between two waits, so that one's launch overlaps another's work."""
BATCH = 64
COMPONENT_ROUNDS = 3


def bandwidths(backends: Sequence[str], quick: bool) -> str:
    """Each operation's time, and its bandwidth as a share of a copy's."""
    columns = [_bandwidth_column(backend, quick) for backend in backends]
    columns += [_scipy_column(quick)] if "native" in backends else []
    families = ["Family", "", *kernels.FAMILY_OF.values()]
    operations = ["Operation", "a plain copy", *(f"`{name}`" for name in kernels.FAMILY_OF)]
    header, *rows = zip(families, operations, *columns, strict=True)
    return table(header, rows)


def _bandwidth_column(backend: str, quick: bool) -> list[str]:
    shape = (64 if quick else KERNEL_SIDES.get(backend, KERNEL_SIDE),) * 2
    operands, device = kernels.Operands(select_backend(backend), shape), device_of(backend)
    burst = 1 if device is HOST else GPU_BURST

    def time_and_bandwidth(call: kernels.Call) -> tuple[float, float]:
        (result,), seconds, _ = measure(lambda: deque((call.run() for _ in range(burst)), 1), device, quick)
        return seconds / burst, burst * call.traffic(result) / seconds

    seconds, yardstick = time_and_bandwidth(kernels.copy_of(operands))
    cells = [f"{backend}, {size(shape)}", f"{duration(seconds)}, {yardstick / 1e9:.1f} GB/s"]
    for operation in kernels.FAMILY_OF:
        seconds, bandwidth = time_and_bandwidth(kernels.call_of(operation, operands))
        share = "" if operation in kernels.NOT_STREAMING else f", {bandwidth / yardstick:.1%}"
        cells.append(duration(seconds) + share)
    return cells


def _scipy_column(quick: bool) -> list[str]:
    shape = (64 if quick else KERNEL_SIDE,) * 2
    operands, cells = (
        kernels.Operands(select_backend("native"), shape),
        dict.fromkeys(kernels.FAMILY_OF, NOTHING),
    )
    for operation, job in kernels.IN_SCIPY.items():
        call = partial(job, *kernels.call_of(operation, operands).arguments)
        cells[operation] = duration(measure(call, HOST, quick).seconds)
    return [f"SciPy, {size(shape)}", NOTHING, *cells.values()]


def components(backends: Sequence[str], quick: bool) -> str:
    """Time against pixels for `AmbiguousRegions`, as its components multiply."""
    rows = []
    for side in (64, 128) if quick else (1024, 2048, 4096):
        case = scenes.speckled((side, side))
        row = [size(case.truth.shape), f"{scenes.ambiguous_components(case):,}"]
        for backend in backends:
            method = gpuseg_on(backend, model="ambiguous_regions", smoothness=0, max_iter=COMPONENT_ROUNDS)
            seconds = measure(method.prepare(case), method.device, quick).seconds
            row.append(f"{duration(seconds)}, {1e9 * seconds / case.truth.size:.3g} ns a pixel")
        rows.append(row)
    return table(["Size", "Components", *backends], rows)


def batches(backends: Sequence[str], quick: bool) -> str:
    """`segment_many` against a loop of single calls."""
    rows = []
    for backend in backends:
        device = device_of(backend)
        count, shape = (4, (64, 64)) if quick else (BATCH, (256, 256))
        calls = scenes.batch_calls(scenes.stack_of(count, shape)[0], backend)
        single, many = (measure(call, device, quick) for call in calls.values())
        same = all(map(np.array_equal, map(device.get, single.value), map(device.get, many.value)))
        times = duration(single.seconds), duration(many.seconds), f"{single.seconds / many.seconds:.2f}"
        rows.append([backend, f"{count} of {size(shape)}", *times, "yes" if same else "no"])
    return table(["Backend", "Images", "Single calls", "`segment_many`", "Speed-up", "Same masks"], rows)


def overheads(backends: Sequence[str], quick: bool) -> str:
    """What the other tables leave out: loading, compiling and transfers."""
    shape, rows = (128, 128) if quick else (2048, 2048), []
    for backend in backends:
        with (
            tempfile.TemporaryDirectory() as cache,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            times = process.submit(_cold_start, backend, shape, cache).result()
        rows.append([backend, *(NOTHING if math.isnan(time) else duration(time) for time in times)])
    return table(
        [f"Backend, {size(shape)}", "Loading", "First call", "Second call", "Upload", "Download"], rows
    )


def _cold_start(backend: str, shape: Shape, empty_cache: str) -> list[float]:
    """To be run in a new process, before it imports CuPy."""
    os.environ.update(CUPY_CACHE_DIR=empty_cache, CUDA_CACHE_DISABLE="1")
    device, case = device_of(backend), scenes.noisy(shape)
    _, loading = time_once(lambda: select_backend(backend), HOST)
    call = gpuseg_on(backend).prepare(case)
    (mask, first), (_, second) = time_once(call, device), time_once(call, device)
    transfers = (lambda: device.put(case.image), lambda: device.get(mask))
    moving = [
        math.nan if device is HOST else measure(move, device, quick=False).seconds for move in transfers
    ]
    return [loading, first, second, *moving]
