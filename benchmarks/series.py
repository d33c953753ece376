"""The cost of a frame in a series beside that of a fresh call, and memory at two lengths.

Run as ``python -m benchmarks.series [--quick]``.
"""

import argparse
import time
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

import gpuseg

Frames = Iterator[NDArray[np.float32]]

SIDE, LENGTH = 512, 40
QUICK_SIDE, QUICK_LENGTH = 64, 3
GROWTH = 10


def nuclei(side: int, length: int) -> Frames:
    """They wander, and bleach to a half."""
    rng = np.random.default_rng(0)
    places = rng.uniform(0, side, (2, side**2 // 2000))
    for gain in np.linspace(1, 0.5, length):
        places = (places + rng.normal(0, 1.5, places.shape)).clip(0, side - 1)
        elsewhere = np.ones((side, side), bool)
        elsewhere[tuple(places.astype(int))] = False
        discs = ndimage.gaussian_filter(1.0 * (ndimage.distance_transform_edt(elsewhere) < 8), 1)
        yield (gain * discs + rng.normal(0, 0.05, discs.shape)).astype(np.float32)


def _circling_disc(side: int, length: int) -> Iterator[NDArray[np.bool_]]:
    rows, columns = np.indices((side, side)) / side - 0.5
    for angle in 0.1 * np.arange(length):
        yield np.hypot(rows - 0.2 * np.sin(angle), columns - 0.2 * np.cos(angle)) < 0.2


def invisible(side: int, length: int) -> Frames:
    """A disc that differs from its ground only in skew."""
    rng = np.random.default_rng(0)
    for disc in _circling_disc(side, length):
        values = rng.rayleigh(size=disc.shape)
        yield np.where(disc, np.sqrt(2 * np.pi) - values, values).astype(np.float32)


def textured(side: int, length: int) -> Frames:
    """A smooth disc on a grainy ground."""
    rng = np.random.default_rng(0)
    for disc in _circling_disc(side, length):
        grain = ndimage.gaussian_filter(rng.normal(size=disc.shape), 1)
        yield (grain * ~disc + rng.normal(0, 0.03, disc.shape)).astype(np.float32)


SCENES = {
    "Bleaching nuclei": (nuclei, "auto"),
    "An invisible object": (invisible, "auto"),
    "Texture": (textured, gpuseg.Bhattacharyya(features="texture")),
}
USES: dict[str, Callable[[Frames], Any]] = {
    "`stream_series`": lambda frames: deque(gpuseg.stream_series(frames), 0),
    "`segment_series`": gpuseg.segment_series,
    "`segment_series(...).objects()`": lambda frames: gpuseg.segment_series(frames).objects(),
    "`segment_many`": gpuseg.segment_many,
}


def cpu_seconds(call: Callable[..., Any], *arguments: Any) -> float:
    """The less of two runs, since the first warms up."""
    times = []
    for _ in range(2):
        start = time.process_time()
        call(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def peak_mib(use: Callable[[Frames], Any], frames: Frames) -> float:
    tracemalloc.start()
    use(frames)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def each_alone(frames: list[NDArray[np.float32]], model: Any) -> None:
    for frame in frames:
        gpuseg.segment(frame, model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few small frames, only to see that it runs")
    side, length = (QUICK_SIDE, QUICK_LENGTH) if parser.parse_args().quick else (SIDE, LENGTH)

    print("| CPU time a frame | In a series | By `segment` |\n|---|---|---|")
    for name, (scene, model) in SCENES.items():
        frames = list(scene(side, length))
        times = (
            1e3 * cpu_seconds(call, frames, model) / length for call in (gpuseg.segment_series, each_alone)
        )
        print(f"| {name} |", *(f"{each:.0f} ms |" for each in times), flush=True)

    side, lengths = side // 2, (length, GROWTH * length)
    print("\n| Peak memory |", *(f"{count} frames |" for count in lengths), end="\n|---|---|---|\n")
    for name, use in USES.items():
        use(nuclei(side, 2))  # Imports are not the frames' memory.
        print(
            f"| {name} |",
            *(f"{peak_mib(use, nuclei(side, count)):.1f} MiB |" for count in lengths),
            flush=True,
        )


if __name__ == "__main__":
    main()
