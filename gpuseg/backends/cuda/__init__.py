"""The CUDA backend: the kernels of ``kernels/``, launched through CuPy. Only `load` imports CuPy."""

import numpy as np

from ..compiled.sources import shipped_modules
from .backend import CudaBackend
from .driver import CupyDriver
from .launcher import Launcher

__all__ = ["CudaBackend", "load"]

_INSTALL = "pip install 'gpuseg[cuda13]', or 'gpuseg[cuda12]' for a CUDA 12 driver"


def load() -> CudaBackend:
    """The backend, once a kernel has compiled and run. Raises RuntimeError with the reason otherwise."""
    try:
        driver = CupyDriver()
    except ImportError as error:
        raise RuntimeError(f"CuPy cannot be imported ({error}). Install it with {_INSTALL}") from error
    launch = Launcher(driver, shipped_modules("gpu"))
    try:
        _probe(launch)
    except Exception as error:  # The driver, the runtime and NVRTC each have exceptions of their own.
        raise RuntimeError(
            f"no GPU answers ({type(error).__name__}: {error}). It needs an NVIDIA driver and {_INSTALL}"
        ) from error
    return CudaBackend(launch)


def _probe(launch: Launcher) -> None:
    numbers = launch.xp.empty(4, np.int32)
    launch("count_up", numbers, numbers.size, threads=numbers.size)
    if numbers.tolist() != [0, 1, 2, 3]:
        raise RuntimeError("a test kernel gave a wrong answer")
