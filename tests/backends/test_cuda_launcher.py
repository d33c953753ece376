"""The launcher casts what it safely can, and refuses the rest before anything runs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gpuseg.backends.compiled.signatures import Signature
from gpuseg.backends.compiled.sources import Module
from gpuseg.backends.cuda.launcher import MAX_BATCH, MAX_BLOCKS, THREADS, Launcher

MODULE = Module.parse(
    "echo.cu",
    """
#include "grids.cuh"
#include "threads.cuh"

template <int D>
__global__ void echo(double* out, const float* optional, bool flag, int small, Index large, float single,
                     Shape<D> shape, PerAxis<D> weights) {
    if (threadIdx.x || blockIdx.x || blockIdx.y) return;
    out[0] = optional ? *optional : -1;
    out[1] = flag;
    out[2] = small;
    out[3] = large;
    out[4] = single;
    out[5] = shape[D - 1];
    out[6] = weights[D - 1];
    out[7] = gridDim.x;
    out[8] = THREADS;
}

template <int D>
__global__ void locate(Index* out, Shape<D> shape, Shape<D> factors, Lines lines, Index index) {
    if (threadIdx.x) return;
    const Pixel<D> pixel(shape, index);
    for (int axis = 0; axis < D; ++axis) *out++ = shape.point(index)[axis];
    *out++ = pixel.previous(0);
    *out++ = pixel.face_after(D - 1);
    *out++ = Tiling<D>(shape, factors).cell_of(index);
    *out++ = lines.position(index);
    *out++ = lines.start(lines.count() - 1);
}
""",
)


@pytest.fixture
def launch(cuda_backend):
    return Launcher(cuda_backend.launch.driver, [MODULE])


def echo(launch, threads=1, batch=1, **changes):
    sound = {"out": launch.xp.zeros(9), "optional": None, "flag": True, "small": -3, "large": 2**40}
    arguments = sound | {"single": 0.5, "shape": (4, 5), "weights": [1, 0.25]} | changes
    launch("echo", *arguments.values(), threads=threads, batch=batch)
    return arguments["out"].tolist()


def test_python_values_arrive_as_the_kernel_declares_them(launch):
    assert echo(launch) == [-1, 1, -3, 2**40, 0.5, 5, 0.25, 1, THREADS]


def test_numpy_values_are_cast_too(launch):
    values = {
        "small": np.int64(7),
        "single": np.float64(2),
        "shape": np.int32([1, 2, 3]),
        "weights": np.ones(3),
    }
    assert echo(launch, optional=launch.xp.ones(1, np.float32), **values)[:7] == [1, 1, 7, 2**40, 2, 3, 1]


@pytest.mark.parametrize(("threads", "blocks"), [(THREADS, 1), (THREADS + 1, 2), (2**50, MAX_BLOCKS)])
def test_grid_covers_the_threads_up_to_a_limit(launch, threads, blocks):
    assert echo(launch, threads)[7] == blocks


@pytest.mark.parametrize(("threads", "batch"), [(0, 1), (1, 0), (1, MAX_BATCH + 1)])
def test_impossible_grid_is_refused(launch, threads, batch):
    with pytest.raises(ValueError, match="Cannot launch echo"):
        echo(launch, threads, batch)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (lambda xp: {"extra": 1}, "takes 8 arguments, not 9"),
        (lambda xp: {"out": xp.zeros(9, np.float32)}, "out: expected float64"),
        (lambda xp: {"out": xp.zeros(18)[::2]}, "out: expected a C-contiguous"),
        (lambda xp: {"out": np.zeros(9)}, "out: expected a device array"),
        (lambda xp: {"small": 1.5}, "small: expected an integer"),
        (lambda xp: {"small": np.int64(2**31)}, "small: .* out of bounds"),
        (lambda xp: {"small": 2**31}, "small: .* out of bounds"),
        (lambda xp: {"single": xp.ones(())}, "single: expected a number"),
        (lambda xp: {"shape": (1, 2, 3)}, "needs D"),
        (lambda xp: {"shape": (1,), "weights": (1,)}, "needs D"),
    ],
)
def test_wrong_argument_is_refused(launch, changes, message):
    echo(launch)  # What has passed once must not vouch for what follows.
    with pytest.raises(TypeError, match=message):
        echo(launch, **changes(launch.xp))


def test_signature_is_checked_once_for_each_kind_of_launch(launch, monkeypatch):
    checked, check = [], Signature._check
    monkeypatch.setattr(Signature, "_check", lambda *given: checked.append(given) or check(*given))
    for small in range(3):
        assert echo(launch, small=small, shape=(4, 1 + small))[2:6:3] == [small, 1 + small]
    assert len(checked) == 1


def test_indices_hold_beyond_32_bits(launch):
    shape, point = (3000, 5000, 7000), (2999, 1234, 6001)
    index = np.ravel_multi_index(point, shape)
    out = launch.xp.zeros(8, np.int64)
    launch("locate", out, shape, (1, 2, 1), shape, index, threads=1)
    assert out.tolist() == [
        *point,
        index - 5000 * 7000,
        index + 2 * np.prod(shape),
        np.ravel_multi_index((2999, 617, 6001), (3000, 2500, 7000)),
        1234,
        np.ravel_multi_index((2999, 0, 6999), shape),
    ]


def test_kernel_is_compiled_once_for_each_device(emulated_backend, monkeypatch):
    driver, compiled_on = emulated_backend.launch.driver, []
    compile_module = driver.compile
    monkeypatch.setattr(
        driver,
        "compile",
        lambda *wanted: compiled_on.append(driver.current_device()) or compile_module(*wanted),
    )
    launch = Launcher(driver, [MODULE])
    with driver.device(1):
        elsewhere = driver.xp.zeros(9)
    for _ in range(2):
        echo(launch, out=elsewhere)
        echo(launch)
    assert compiled_on == [1, 0]
    with pytest.raises(ValueError, match="one device"):
        echo(launch, out=elsewhere, optional=driver.xp.ones(1, np.float32))


def test_unknown_parameter_type_is_refused():
    with pytest.raises(ValueError, match="Cannot pass 'short count'"):
        Module.parse("bad.cu", "__global__ void bad(float* out, short count) {}")


def test_scratch_is_kept_apart_for_each_device_stream_and_thread(emulated_backend):
    launch = emulated_backend.launch
    first = launch.scratch(0)
    assert launch.scratch(0) is first
    assert launch.scratch(1).device.id == 1
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(launch.scratch, 0).result() is not first
    with launch.driver.new_stream():
        assert launch.scratch(0) is not first


def test_remembered_struct_does_not_let_a_float_pass_for_an_integer(launch):
    echo(launch, shape=(4, 5))
    with pytest.raises(TypeError, match="shape: expected an integer"):
        echo(launch, shape=(4.0, 5))
