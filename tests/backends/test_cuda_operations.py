"""Every operation of the CUDA backend, against the NumPy reference."""

import inspect

import numpy as np
import pytest

from gpuseg.backends import numpy as reference
from gpuseg.backends.cuda import launcher
from gpuseg.backends.cuda.sources import shipped_modules
from gpuseg.backends.protocol import Backend
from tests.backends.cases import CASES, Scene, operation_of, run
from tests.emulator import EmulatedBackend, Order

SHAPES = [
    (1, 1),
    (1, 257),
    (33, 1),
    (31, 33),
    (17, 257),
    (1, 1, 1),
    (1, 31, 33),
    (33, 1, 9),
    (5, 31, 1),
    (7, 9, 33),
]
TOLERANCES = {np.dtype(np.float32): 1e-4, np.dtype(np.float64): 1e-10}


def on_host(backend, case, scene):
    return [backend.to_host(array) for array in run(backend, case, scene)]


def assert_matches_reference(backend, case, shape):
    for actual, expected in zip(
        on_host(backend, case, Scene(shape)), run(reference, case, Scene(shape)), strict=True
    ):
        tolerance = TOLERANCES.get(expected.dtype, 0)
        np.testing.assert_allclose(
            actual,
            expected,
            rtol=tolerance,
            atol=tolerance / 5,
            equal_nan=case == "gather",
            strict=True,
            err_msg=f"shape {shape}",
        )


def test_every_operation_has_a_case():
    operations = {name for name, _ in inspect.getmembers(Backend, inspect.isfunction) if name[0] != "_"}
    assert operations - set(map(operation_of, CASES)) == {"batched", "device_of", "asarray", "to_host"}


@pytest.mark.parametrize("case", CASES)
def test_matches_reference(cuda_backend, case):
    for shape in SHAPES:
        assert_matches_reference(cuda_backend, case, shape)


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


def test_geodesic_sweeps_over_planes_too_large_for_a_block(cuda_backend):
    assert_matches_reference(cuda_backend, "geodesic_sweeps", (4, 33, 35))


@pytest.mark.parametrize("case", ["confine", "primal_dual", "primal_dual-band"])
@pytest.mark.parametrize("shape", [(61, 121), (27, 26, 29)], ids=["2D", "3D"])
def test_patches_join_along_every_axis(cuda_backend, case, shape):
    assert_matches_reference(cuda_backend, case, shape)


@pytest.mark.parametrize("length", [2048, 6143, 6144])
def test_box_filter_on_lines_that_fill_shared_memory_or_exceed_it(cuda_backend, length):
    for shape in (4, length), (length, 4):
        assert_matches_reference(cuda_backend, "box_filter-wide", shape)
    assert_matches_reference(cuda_backend, "box_filter-narrow", (1, length))


def test_cases_launch_every_kernel(emulated_backend, monkeypatch):
    launched = set()
    monkeypatch.setattr(
        launcher.Launcher, "__call__", lambda _, name, *arguments, threads: launched.add(name)
    )
    for case in CASES:
        run(emulated_backend, case, Scene((2, 3)))
    run(emulated_backend, "box_filter-narrow", Scene((1, 6144)))
    assert {kernel.name for module in shipped_modules() for kernel in module.kernels} - launched == {
        "count_up"
    }
