"""Time and peak memory from Zarr to Zarr, at one size and at ten times that size.

Run as ``python -m benchmarks.chunked [--quick]``, on Linux. Each measurement has a process of its own.
"""

import argparse
import math
import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import dask.array as da
import dask.config
import numpy as np
from numpy.typing import NDArray

from gpuseg.chunked import segment_zarr

THREADS = 2
CHUNK = 512
SIDE, QUICK_SIDE = 4096, 600
GROWTH = 10
PERIOD = 700
"""Of the pattern of objects, in pixels. It is the same at every size, so each pixel costs the same."""


class Measurement(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    wrong: float


def spots(row: NDArray[np.float32], column: NDArray[np.float32]) -> NDArray[np.bool_]:
    return np.hypot(row % PERIOD - PERIOD / 2, column % PERIOD - PERIOD / 2) < 0.3 * PERIOD


def truth(side: int) -> da.Array:
    return da.fromfunction(spots, shape=(side, side), chunks=CHUNK, dtype=np.float32).astype(bool)


def write_image(path: Path, side: int) -> None:
    """Spots that differ from their ground only in variance."""
    noise = da.random.default_rng(0).standard_normal((side, side), chunks=CHUNK, dtype=np.float32)
    da.where(truth(side), 1.6 * noise, noise).to_zarr(path)


def measure(source: Path, target: Path) -> Measurement:
    with dask.config.set(num_workers=THREADS):
        start, cpu_start = time.perf_counter(), time.process_time()
        mask = segment_zarr(source, target).mask
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        # Unlike ru_maxrss, this starts afresh in a new process.
        (peak_kib,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
        wrong = float((mask != truth(len(mask))).mean().compute())
    return Measurement(seconds, cpu_seconds, int(peak_kib) / 1024, wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small images, only to see that it runs")
    first = QUICK_SIDE if parser.parse_args().quick else SIDE

    print("| Image | Size | Time | CPU time | Peak memory | Wrong pixels |\n|---|---|---|---|---|---|")
    for side in first, round(first * math.sqrt(GROWTH)):
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            source, target = Path(folder, "image.zarr"), Path(folder, "mask.zarr")
            write_image(source, side)
            found = process.submit(measure, source, target).result()
        print(
            f"| {side} x {side} | {4 * side**2 / 2**20:.0f} MiB | {found.seconds:.1f} s "
            f"| {found.cpu_seconds:.1f} s | {found.peak_mib:.0f} MiB | {found.wrong:.2%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
