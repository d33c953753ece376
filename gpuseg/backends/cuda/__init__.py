"""The CUDA backend: the kernels of ``kernels/``, launched through CuPy. Only `load` imports CuPy."""

from importlib.util import find_spec

import numpy as np

from ..compiled.sources import shipped_modules
from ..faults import BrokenBackendError
from .backend import CudaBackend
from .driver import CupyDriver, NoGpuError
from .launcher import Launcher

__all__ = ["CudaBackend", "load"]

_INSTALL = "pip install 'gpuseg[cuda13]', or 'gpuseg[cuda12]' for a CUDA 12 driver"


def load() -> CudaBackend:
    """The backend, once a kernel has compiled and run. Raises RuntimeError with the reason otherwise."""
    if find_spec("cupy") is None:
        raise RuntimeError(f"CuPy is not installed. Install it with {_INSTALL}")
    try:
        launch = Launcher(CupyDriver(), shipped_modules("gpu"))
        _probe(launch)
    except NoGpuError:
        raise
    except Exception as error:  # The driver, the runtime and NVRTC each have exceptions of their own.
        raise BrokenBackendError(
            f"CuPy cannot use the GPU ({type(error).__name__}: {error}). "
            f"For a CuPy that suits gpuseg and the driver, {_INSTALL}"
        ) from error
    return CudaBackend(launch)


def _probe(launch: Launcher) -> None:
    numbers = launch.xp.empty(4, np.int32)
    launch("count_up", numbers, numbers.size, threads=numbers.size)
    if numbers.tolist() != [0, 1, 2, 3]:
        raise RuntimeError("a test kernel gave a wrong answer")
