"""What a default call asks of the host, which limits a GPU: Python between the kernels, and compiling."""

import time
from collections.abc import Callable, Sequence
from copy import copy
from importlib.util import find_spec
from typing import Any

import gpuseg
from gpuseg.backends import native, select_backend
from gpuseg.backends.compiled.sources import Module, shipped_modules
from gpuseg.backends.cuda.driver import STANDARD

from .devices import device_of
from .markdown import duration, size, table

REPEATS = 15
ARCHITECTURE = "sm_90"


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
    shape = (128, 128) if quick else (2048, 2048)
    rows = [
        [f"{name}, {size(shape)}", *map(duration, _times(name, shape, 1 if quick else REPEATS))]
        for name in backends
        if name != "numpy"
    ]
    return f"{table(['Default call', 'In all', 'Kernels aside'], rows)}\n\n{_first_calls(quick)}"


def _times(name: str, shape: tuple[int, ...], repeats: int) -> tuple[float, float]:
    """The least of each. The image is on the backend already."""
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
    image, laps = device.put(gpuseg.datasets.noisy_object(shape)[0]), []
    for _ in range(1 + repeats):
        whole, kernels.seconds = Stopwatch(), 0.0
        whole.around(lambda: gpuseg.segment(image, backend=backend))()
        laps.append((whole.seconds, whole.seconds - kernels.seconds))
    in_all, aside = zip(*laps, strict=True)
    return min(in_all), min(aside)


def _first_calls(quick: bool) -> str:
    """The emulator says which kernels a call needs, and NVRTC compiles them with no cache."""
    from tests.emulator import EmulatedBackend, missing_requirement

    if missing := missing_requirement() or (find_spec("cuda.core") is None and "cuda-core"):
        return f"Skipped the compiling: it needs {missing}."
    from skimage import data

    calls: dict[str, dict[str, Any]] = {
        "2D": {"image": gpuseg.datasets.noisy_object((128, 128))[0]},
        "3D": {"image": gpuseg.datasets.noisy_object((32, 32, 32))[0]},
        "a photograph and a box": {"image": data.astronaut()[:256:2, 100:356:2], "box": (5, 20, 110, 105)},
    }
    rows = []
    for title, arguments in list(calls.items())[: 1 if quick else None]:
        backend = EmulatedBackend()
        gpuseg.segment(**arguments, backend=backend)
        wanted = backend.launch.driver.compiled
        seconds = sum(_compiling_time(*each) for each in wanted[: 1 if quick else None])
        rows.append([title, str(len(wanted)), duration(seconds), str(len(backend.traffic.array_kernels))])
    return table(
        ["First call", "Kernels", f"NVRTC for {ARCHITECTURE}", "CuPy's own kernels, not timed"], rows
    )


def _compiling_time(module: Module, instantiation: str) -> float:
    from cuda.core import Program, ProgramOptions

    options, start = (
        ProgramOptions(arch=ARCHITECTURE, std=STANDARD, ftz=True, no_cache=True),
        time.process_time(),
    )
    Program(module.source_for(instantiation), "c++", options).compile(
        "cubin", name_expressions=[instantiation]
    )
    return time.process_time() - start
