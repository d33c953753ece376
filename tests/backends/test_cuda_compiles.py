"""NVRTC compiles every kernel for real GPUs. This needs no driver."""

import hashlib
import io
import re
from pathlib import Path

import pytest

from gpuseg.backends.compiled.sources import shipped_modules
from gpuseg.backends.cuda.driver import STANDARD

OLDEST_AND_NEWEST, BETWEEN = ["sm_75", "sm_120"], ["sm_80", "sm_90", "sm_100"]
LOGS = Path(__file__).parents[2] / "build" / "nvrtc"


def pytest_generate_tests(metafunc):
    if "architecture" in metafunc.fixturenames:
        between = BETWEEN if metafunc.config.getoption("--all-architectures") else []
        metafunc.parametrize("architecture", OLDEST_AND_NEWEST + between)


def compiler_log(source, names, architecture):
    """Kept between runs, by source, options and NVRTC's version."""
    core, nvrtc = pytest.importorskip("cuda.core"), pytest.importorskip("cuda.bindings.nvrtc")
    options = {"arch": architecture, "std": STANDARD, "ftz": True, "ptxas_options": "-v", "no_cache": True}
    recipe = repr((source, names, options, nvrtc.nvrtcVersion()))
    path = LOGS / f"{hashlib.sha256(recipe.encode()).hexdigest()[:20]}.log"
    if not path.exists():
        log, program = io.StringIO(), core.Program(source, "c++", core.ProgramOptions(**options))
        program.compile("cubin", name_expressions=names, logs=log)
        LOGS.mkdir(parents=True, exist_ok=True)
        path.write_text(log.getvalue())
    return path.read_text()


@pytest.mark.parametrize("module", shipped_modules("gpu"), ids=lambda module: module.name)
def test_compiles_without_warnings_or_spills(module, architecture):
    log = compiler_log(module.source, module.instantiations, architecture)
    assert "warning" not in log
    assert log.count("Compiling entry function") == len(module.instantiations)
    assert set(re.findall(r"(\d+) bytes spill", log)) == {"0"}, log


def module_of(instantiation):
    return next(module for module in shipped_modules("gpu") if instantiation in module.instantiations)


def test_primal_dual_leaves_room_for_three_blocks_on_a_multiprocessor(architecture):
    module = module_of("primal_dual<2>")
    log = compiler_log(module.source, module.instantiations, architecture)
    registers = re.findall(r"entry function '\w*primal_dual.*?Used (\d+) registers", log, re.DOTALL)
    assert len(registers) == 2
    assert max(map(int, registers)) <= 80


@pytest.mark.parametrize("name", ["quantise", "update_histograms<2>"])
def test_a_kernel_is_compiled_without_the_rest_of_its_file(name):
    log = compiler_log(module_of(name).source_for(name), [name], OLDEST_AND_NEWEST[0])
    (compiled,) = re.findall(r"Compiling entry function '(\w+)'", log)
    assert name.partition("<")[0] in compiled


@pytest.mark.parametrize("module", shipped_modules("gpu"), ids=lambda module: module.name)
def test_every_kernel_in_the_source_is_found(module):
    assert len(module.kernels) == module.source.count("__global__")


def test_kernel_names_are_unique():
    names = [kernel.name for module in shipped_modules("gpu") for kernel in module.kernels]
    assert len(names) == len(set(names))
