"""What a call asks of the host, which limits a GPU: Python between the kernels."""

import time
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any

import gpuseg
from gpuseg.backends import native, select_backend
from gpuseg.backends.compiled.sources import shipped_modules

from .devices import device_of
from .markdown import duration, size, table

REPEATS = 10


class Stopwatch:
    """Adds up the time within the functions that it wraps."""

    seconds = 0.0

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start, value = time.perf_counter(), function(*arguments)
            self.seconds += time.perf_counter() - start
            return value

        return timed


def study(backends: Sequence[str], quick: bool) -> str:
    rows = []
    for name in (name for name in backends if name != "numpy"):
        for shape in [(128, 128)] if quick else [(2048, 2048), (256, 256, 256)]:
            for title, times in _times(name, shape, 1 if quick else REPEATS):
                rows.append([f"{name}, {size(shape)}", title, *map(duration, times)])
    return table(["Backend", "Call", "In all", "Kernels aside"], rows)


def _times(name: str, shape: tuple[int, ...], repeats: int) -> Iterator[tuple[str, tuple[float, float]]]:
    """For each kind of call, the least of each. The image is on the backend already."""
    device, kernels = device_of(name), Stopwatch()
    backend: Any = copy(select_backend(name))
    if name == "native":
        from gpuseg.backends.native._kernels import instruction_sets

        best = next(iter(instruction_sets.values()))
        timed = {kernel: kernels.around(run) for kernel, run in best.items()}
        backend.launch = native.Launcher(timed, shipped_modules("cpu"))
    else:
        wait, download = kernels.around(device.wait), backend.to_host
        backend.to_host = lambda array: wait() or download(array)
    image = device.put(gpuseg.datasets.noisy_object(shape)[0])
    segment = partial(gpuseg.segment, image, backend=backend)
    box = *(side // 20 for side in shape), *(side - side // 20 for side in shape)
    calls = {
        "The default": segment,
        "With a box": partial(segment, box=box),
        "With a `Fit`": partial(segment, gpuseg.fit(image, backend=backend)),
    }
    for title, call in calls.items():
        laps = []
        for _ in range(1 + repeats):
            whole, kernels.seconds = Stopwatch(), 0.0
            whole.around(call)()
            laps.append((whole.seconds, whole.seconds - kernels.seconds))
        in_all, aside = zip(*laps, strict=True)
        yield title, (min(in_all), min(aside))
