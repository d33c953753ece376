"""What every operation must hold to on a GPU."""

import numpy as np
import pytest

from gpuseg.backends.compiled.sources import shipped_modules
from gpuseg.backends.cuda import launcher
from gpuseg.backends.protocol import Faces, Label, Stepping
from tests.backends.cases import CASES, Scene, assert_matches_reference, on_host, run
from tests.emulator import EmulatedBackend, Order


@pytest.mark.parametrize("case", CASES)
def test_grid_smaller_than_the_work(cuda_backend, case, monkeypatch):
    monkeypatch.setattr(launcher, "MAX_BLOCKS", 2)
    assert_matches_reference(cuda_backend, case, (9, 33, 31))


@pytest.mark.gpu
@pytest.mark.parametrize("case", CASES)
def test_large_input_gives_the_same_bits_twice(gpu_backend, case):
    np.testing.assert_equal(*(on_host(gpu_backend, case, Scene((1031, 1033))) for _ in range(2)))


@pytest.mark.usefixtures("emulator")
@pytest.mark.parametrize("case", CASES)
def test_order_of_threads_changes_no_bit(case):
    for shape in (17, 257), (7, 9, 33):
        forward, *others = (on_host(EmulatedBackend(order), case, Scene(shape)) for order in Order)
        np.testing.assert_equal(others, [forward] * len(others))


@pytest.mark.parametrize("case", CASES)
def test_nothing_is_downloaded(emulated_backend, case):
    run(emulated_backend, case, Scene((5, 7)))
    assert emulated_backend.traffic.launches > 0
    assert emulated_backend.traffic.downloads == 0


@pytest.mark.parametrize("case", CASES)
def test_scratch_is_left_clean(cuda_backend, case):
    result, *_ = run(cuda_backend, case, Scene((33, 131)))
    assert not cuda_backend.launch.scratch(result.device.id).get().any()


@pytest.mark.parametrize("case", CASES)
def test_result_is_on_the_device_of_the_input(emulated_backend, case, monkeypatch):
    def upload_to_second_device(host):
        with emulated_backend.launch.driver.device(1):
            return emulated_backend.xp.asarray(host)

    monkeypatch.setattr(emulated_backend, "asarray", upload_to_second_device)
    assert {array.device.id for array in run(emulated_backend, case, Scene((5, 7)))} == {1}


def test_cases_launch_every_kernel(emulated_backend, monkeypatch):
    launched = set()
    monkeypatch.setattr(
        launcher.Launcher, "__call__", lambda _, name, *arguments, threads: launched.add(name)
    )
    for case in CASES:
        run(emulated_backend, case, Scene((2, 3)))
    run(emulated_backend, "box_filter-narrow", Scene((1, 6144)))
    assert {kernel.name for module in shipped_modules("gpu") for kernel in module.kernels} - launched == {
        "count_up"
    }


@pytest.mark.parametrize("shape", [(100, 200), (20, 30, 40)], ids=["2D", "3D"])
def test_primal_dual_is_two_launches_and_copies_no_idle_patch(emulated_backend, shape):
    backend, scene = emulated_backend, Scene(shape)
    labels = np.full(shape, Label.BACKGROUND, np.uint8)
    labels[(slice(2, 5),) * len(shape)] = Label.FREE
    mask, force, labels = map(backend.asarray, (scene.mask, scene.force, labels))
    backend.launch.scratch(0)
    backend.traffic.reset()
    _, relaxed = backend.primal_dual(mask, None, force, Faces(scene.spacing), labels, Stepping(30, 1.4))

    assert backend.traffic.launches == 2
    _, spare, _, active = (room.get() for room in relaxed)
    # The emulator fills new memory with NaN and -1.
    assert np.count_nonzero(~np.isnan(spare[0])) == 3 ** len(shape)
    assert active[active >= 0].tolist() == [0, 1]  # The first patch, and the count.
