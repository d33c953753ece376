"""Large arrays travel in parts, by several threads, and arrive whole."""

import numpy as np
import pytest

from gpuseg.threads import BYTES_FOR_A_THREAD


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


def large(dtype):
    """Its last part is a short one."""
    columns = 1001
    rows = 9 * BYTES_FOR_A_THREAD // (2 * columns * np.dtype(dtype).itemsize)
    return np.random.default_rng(0).integers(0, 2 if dtype is bool else 250, (rows, columns)).astype(dtype)


@pytest.mark.parametrize("dtype", [bool, np.uint16, np.float64])
def test_a_large_array_goes_up_and_comes_down_unchanged(cuda_backend, dtype):
    host = large(dtype)
    np.testing.assert_array_equal(cuda_backend.asarray(host).get(), host, strict=True)
    np.testing.assert_array_equal(cuda_backend.to_host(cuda_backend.xp.asarray(host)), host, strict=True)


def test_a_large_view_comes_down_in_its_own_order(cuda_backend):
    host = large(np.float32)
    np.testing.assert_array_equal(cuda_backend.to_host(cuda_backend.xp.asarray(host).T), host.T)


def test_a_download_waits_for_the_work_on_the_callers_stream(cuda_backend):
    with cuda_backend.launch.driver.new_stream():
        array = cuda_backend.xp.zeros((2048, 2048), np.float32)
        for _ in range(200):
            array += 1
        assert (cuda_backend.to_host(array) == 200).all()


def test_a_large_array_is_moved_in_parts(emulated_backend):
    emulated_backend.asarray(large(np.float32))
    assert emulated_backend.traffic.uploads == 5
