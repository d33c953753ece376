"""NVRTC compiles every kernel for real GPUs. This needs no driver."""

import io
import re

import pytest

from gpuseg.backends.cuda.sources import shipped_modules

ARCHITECTURES = ["sm_75", "sm_80", "sm_90", "sm_100", "sm_120"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("module", shipped_modules(), ids=lambda module: module.name)
def test_compiles_without_warnings_or_spills(module, architecture):
    core = pytest.importorskip("cuda.core")
    options = core.ProgramOptions(arch=architecture, std="c++17", ftz=True, ptxas_options="-v", no_cache=True)
    stream = io.StringIO()
    core.Program(module.source, "c++", options).compile(
        "cubin", name_expressions=module.instantiations, logs=stream
    )
    log = stream.getvalue()

    assert "warning" not in log
    assert log.count("Compiling entry function") == len(module.instantiations)
    assert set(re.findall(r"(\d+) bytes spill", log)) == {"0"}, log


@pytest.mark.parametrize("module", shipped_modules(), ids=lambda module: module.name)
def test_every_kernel_in_the_source_is_found(module):
    assert len(module.kernels) == module.source.count("__global__")


def test_kernel_names_are_unique():
    names = [kernel.name for module in shipped_modules() for kernel in module.kernels]
    assert len(names) == len(set(names))
