"""A machine without a GPU is told apart from one whose GPU we fail to use."""

import io
import os
import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from gpuseg import backends
from gpuseg.backends import backend_faults, cuda, select_backend
from gpuseg.backends.cuda import notice
from gpuseg.backends.cuda.driver import CupyDriver
from tests.emulator.driver import EmulatedDriver

NO_DEVICE, INSUFFICIENT_DRIVER = 100, 35


@pytest.fixture(autouse=True)
def unprobed(monkeypatch):
    monkeypatch.delenv("GPUSEG_BACKEND", raising=False)
    for name in "_probe", "_fastest":
        monkeypatch.setattr(backends, name, cache(getattr(backends, name).__wrapped__))


@pytest.fixture
def machine(monkeypatch):
    """Sets what the real CuPy says of itself and of the GPU."""
    cupy = pytest.importorskip("cupy")
    runtime = cupy.cuda.runtime

    def set_up(error=None, driver=13000, version=cupy.__version__):
        def device_count():
            if error:
                raise runtime.CUDARuntimeError(error)
            return 1

        monkeypatch.setattr(runtime, "getDeviceCount", device_count)
        monkeypatch.setattr(runtime, "driverGetVersion", lambda: driver)
        monkeypatch.setattr(cupy, "__version__", version)
        return cupy

    return set_up


def warnings_of_two_calls():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert select_backend("auto").name == select_backend("auto").name != "cuda"
    return [str(warning.message) for warning in caught]


def test_missing_cupy_is_explained_only_when_asked(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert not warnings_of_two_calls()
    with pytest.raises(ValueError, match=r"CuPy is not installed.*pip install"):
        select_backend("cuda")


@pytest.mark.parametrize("state", [{"error": NO_DEVICE}, {"error": INSUFFICIENT_DRIVER, "driver": 0}])
def test_missing_gpu_is_explained_only_when_asked(machine, state):
    machine(**state, version="13.6.0")
    assert not warnings_of_two_calls()
    assert backend_faults()["cuda"].startswith("there is no GPU")


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"version": "13.6.0"}, "CuPy is 13.6.0, and must be 14.2.0 or later"),
        ({"version": "14.1.1"}, "CuPy is 14.1.1"),
        ({"error": INSUFFICIENT_DRIVER, "driver": 12040}, "cudaErrorInsufficientDriver"),
    ],
)
def test_a_gpu_that_cannot_be_used_warns_once_with_the_cause(machine, state, cause):
    machine(**state)
    (message,) = warnings_of_two_calls()
    assert cause in message
    assert select_backend("numpy").name == "numpy"


@pytest.mark.usefixtures("emulator")
def test_a_gpu_that_gives_a_wrong_answer_warns(monkeypatch):
    monkeypatch.setattr(cuda, "CupyDriver", EmulatedDriver)
    assert cuda.load().name == "cuda"
    monkeypatch.setattr(EmulatedDriver, "_launch", lambda *arguments: None)
    (message,) = warnings_of_two_calls()
    assert "wrong answer" in message


def test_cupy_is_told_the_standard(machine, monkeypatch):
    cupy, given = machine(version="14.10.0"), {}
    module = cuda.shipped_modules("gpu")[0]
    monkeypatch.setattr(
        cupy, "RawModule", lambda **options: given.update(options) or SimpleNamespace(get_function=str)
    )
    CupyDriver().compile(module, module.instantiations[0])
    assert "--std=c++17" in given["options"]


@pytest.mark.parametrize(
    ("selection", "code", "outcome"), [("-mgpu", 1, "1 error"), ("-kgpu", 0, "1 skipped")]
)
def test_gpu_tests_fail_without_a_gpu_if_asked_for_by_name(selection, code, outcome):
    test = "tests/backends/test_cuda_loading.py::test_foreign_device_array_is_not_copied"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs", selection, test],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == code
    assert outcome in done.stdout
    assert "there is no GPU" in done.stdout or "CuPy is not installed" in done.stdout


@pytest.mark.parametrize(("terminal", "slow", "lines"), [(True, True, 1), (True, False, 0), (False, True, 0)])
def test_slow_compiling_is_announced_once_on_a_terminal(emulated_backend, monkeypatch, terminal, slow, lines):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(notice, "PATIENCE_SECONDS", 0 if slow else 600)
    values = emulated_backend.xp.ones((2, 2), "float32")
    emulated_backend.quantise(values, 0, 2, 2)
    emulated_backend.pool(values[None], emulated_backend.xp.zeros((2, 2), "uint8"), (1, 1))
    assert stderr.getvalue().count("compiling") == lines
