"""The kernels take a batch, though the backend passes one image at a time."""

import numpy as np
import pytest

from gpuseg.backends.cuda import CudaBackend
from gpuseg.backends.cuda.launcher import Launcher
from gpuseg.backends.cuda.sources import shipped_modules
from tests.backends.cases import CASES, Scene, run


class Recorder(Launcher):
    """Notes each launch, and what each array held before its first one."""

    def __init__(self, driver):
        super().__init__(driver, shipped_modules())
        self.launches = []
        self.initial = {}

    def __call__(self, name, *arguments, threads):
        for argument in arguments:
            if isinstance(argument, self.xp.ndarray) and id(argument) not in self.initial:
                self.initial[id(argument)] = argument.copy()
        self.launches.append((name, arguments, threads))
        super().__call__(name, *arguments, threads=threads)


@pytest.mark.parametrize("shape", [(33, 131), (5, 9, 7)], ids=["2D", "3D"])
@pytest.mark.parametrize("case", CASES)
def test_batch_of_two_equals_two_calls(cuda_backend, case, shape):
    first, second = Recorder(cuda_backend.launch.driver), Recorder(cuda_backend.launch.driver)
    results = [
        run(CudaBackend(recorder), case, Scene(shape, seed)) for seed, recorder in enumerate((first, second))
    ]

    pairs = zip(first.initial.values(), second.initial.values(), strict=True)
    stacked = dict(zip(first.initial, map(cuda_backend.xp.stack, pairs), strict=True))
    for name, arguments, threads in first.launches:
        batched = [stacked.get(id(argument), argument) for argument in arguments]
        cuda_backend.launch(name, *batched, threads=threads, batch=2)

    for one, other in zip(*results, strict=True):
        np.testing.assert_array_equal(stacked[id(one)].get(), [one.get(), other.get()])


def test_cases_launch_every_kernel(emulated_backend):
    recorder = Recorder(emulated_backend.launch.driver)
    for case in CASES:
        run(CudaBackend(recorder), case, Scene((2, 3)))
    kernels = {kernel.name for module in shipped_modules() for kernel in module.kernels}
    assert kernels - {name for name, _, _ in recorder.launches} == {"count_up"}
