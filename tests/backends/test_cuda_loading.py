"""Loading the CUDA backend, and moving arrays to it."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gpuseg.backends.compiled.sources import shipped_modules

ROOT = Path(__file__).parents[2]


def python_output(code, cwd=ROOT):
    return subprocess.check_output([sys.executable, "-c", code], cwd=cwd, text=True).strip()


class Foreign:
    """Another library's array, known only by DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_import_leaves_cupy_alone():
    assert python_output("import sys, gpuseg.backends.cuda; print('cupy' in sys.modules)") == "False"


def test_kernels_are_found_where_a_wheel_puts_them(tmp_path):
    shutil.copytree(ROOT / "gpuseg", tmp_path / "gpuseg")
    shutil.copytree(ROOT / "kernels", tmp_path / "gpuseg" / "kernels")
    code = "from gpuseg.backends.compiled.sources import shipped_modules; print(len(shipped_modules('gpu')))"
    assert int(python_output(code, tmp_path)) == len(shipped_modules("gpu")) > 0


@pytest.mark.parametrize("origin", ["host", "foreign host", "device"])
def test_strided_array_arrives_contiguous(cuda_backend, origin):
    host = np.arange(12, dtype=np.float32).reshape(3, 4)
    strided = {"host": host.T, "foreign host": Foreign(host.T), "device": cuda_backend.asarray(host).T}[
        origin
    ]
    with cuda_backend.device_of(strided):
        array = cuda_backend.asarray(strided)
    assert array.flags.c_contiguous
    np.testing.assert_array_equal(cuda_backend.to_host(array), host.T, strict=True)


def test_device_of_an_array_becomes_current(emulated_backend):
    xp = emulated_backend.xp
    with emulated_backend.launch.driver.device(1):
        array = xp.zeros((2, 3)).T
    assert emulated_backend.asarray(array).device.id == 1
    with emulated_backend.device_of(Foreign(array)):
        assert xp.zeros(1).device.id == 1
    assert xp.zeros(1).device.id == 0


@pytest.mark.gpu
def test_foreign_device_array_is_not_copied(gpu_backend):
    array = gpu_backend.xp.arange(6, dtype=np.float32)
    assert gpu_backend.asarray(Foreign(array)).data.ptr == array.data.ptr


@pytest.mark.gpu
def test_kernels_go_to_the_current_stream(gpu_backend):
    xp = gpu_backend.xp
    values, bins = xp.ones(5, np.float32), xp.zeros(5, np.uint8)
    gpu_backend.quantise(values, 0, 2, 2)  # Compiles the kernel.
    xp.cuda.Device().synchronize()
    # A captured launch does not run until its graph does.
    with xp.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        gpu_backend.launch("quantise", values, bins, values.size, 0, 1, 2, threads=values.size)
        graph = stream.end_capture()
        assert bins.tolist() == [0] * 5
        graph.launch(stream)
        assert bins.tolist() == [1] * 5
