"""Backends as fixtures.

Tests on a real device are marked ``gpu``, and skip where there is none,
unless ``-m`` asks for them.
"""

import re
import shutil

import pytest

from gpuseg.backends import backend_faults, select_backend
from tests.emulator import EmulatedBackend, missing_requirement

REAL_CUDA = pytest.param("gpu", marks=pytest.mark.gpu)


def pytest_addoption(parser):
    parser.addoption("--all-architectures", action="store_true", help="compile for every generation of GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (fault := backend_faults()["cuda"]):
        if re.search(r"(?<!not )\bgpu\b", item.config.option.markexpr):
            pytest.fail(fault, pytrace=False)
        pytest.skip(fault)


@pytest.fixture(params=["numpy", "native", "emulated", REAL_CUDA])
def backend(request):
    """Each backend in turn."""
    return request.getfixturevalue(f"{request.param}_backend")


@pytest.fixture(params=["emulated", REAL_CUDA])
def cuda_backend(request):
    """The CUDA backend, emulated and then on a GPU."""
    return request.getfixturevalue(f"{request.param}_backend")


@pytest.fixture(params=["native", "emulated", REAL_CUDA])
def compiled_backend(request):
    """Each backend that runs the kernels."""
    return request.getfixturevalue(f"{request.param}_backend")


@pytest.fixture
def native_backend():
    """Where there is a compiler, an extension that is missing or stale fails the test."""
    if (fault := backend_faults()["native"]) and not shutil.which("c++"):
        pytest.skip(fault)
    return select_backend("native")


@pytest.fixture
def numpy_backend():
    return select_backend("numpy")


@pytest.fixture
def emulated_backend(emulator):
    """A new one for each test, so its ``traffic`` starts from zero."""
    return EmulatedBackend()


@pytest.fixture
def gpu_backend():
    return select_backend("cuda")


@pytest.fixture(scope="session")
def emulator():
    """Skips the test where the emulator cannot run."""
    if missing := missing_requirement():
        pytest.skip(f"the CUDA emulator needs {missing}")
