"""Runs the unmodified CUDA kernels on the CPU, under the CUDA backend's own Python. See docs/kernels.md."""

import importlib.util
import shutil
import sys

from gpuseg.backends.compiled.sources import shipped_modules
from gpuseg.backends.cuda import CudaBackend
from gpuseg.backends.cuda.launcher import Launcher
from tests.emulator.driver import EmulatedDriver, Order


class EmulatedBackend(CudaBackend):
    """The CUDA backend on an emulated device. `traffic` counts its launches and downloads."""

    def __init__(self, order=Order.FORWARD):
        driver = EmulatedDriver(order)
        super().__init__(Launcher(driver, shipped_modules("gpu")))
        self.traffic = driver.traffic


def missing_requirement():
    """What the emulator needs and this machine lacks, or None."""
    if sys.platform != "linux":
        return "Linux"
    if shutil.which("g++") is None:
        return "g++"
    if importlib.util.find_spec("cupy") is None:
        return "CuPy, to know which names it has"
    return None
