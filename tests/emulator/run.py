"""``python -m tests.emulator.run MODULE ...`` runs a module with the emulator in the GPU's place."""

import runpy
import sys

from benchmarks.devices import Gpu
from gpuseg.backends import cuda
from tests.emulator.driver import EmulatedDriver


def unweighed(device, call):
    call()


# On import, so that it also holds in the processes that the module spawns.
cuda.CupyDriver = EmulatedDriver
Gpu.peak_bytes = unweighed

if __name__ == "__main__":
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
