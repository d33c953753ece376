"""Compile the emulator and the kernels with g++, cached by content."""

import ctypes
import functools
import hashlib
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / "build" / "emulator"

COMMON_FLAGS = ("-std=c++17", "-fPIC", "-Wall", "-Werror", "-U_FORTIFY_SOURCE", f"-I{HERE}")
KERNEL_FLAGS = (
    "-O1",
    "-finline-functions",  # Locals whose address goes nowhere need no checks.
    "-Wno-unknown-pragmas",
    "-fvisibility=hidden",
    "-fsanitize=thread,bounds-strict",
    "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
)


@functools.cache
def runtime():
    """The scheduler and the memory checker. A PyDLL holds the GIL, which guards their global state."""
    return ctypes.PyDLL(_build('#include "scheduler.cpp"\n#include "memory.cpp"\n', ("-O2",), ()))


def kernel_library(source, names):
    """A library with ``call_N`` and ``describe_N`` for the Nth of ``names``."""
    exports = "".join(f"EXPORT_KERNEL({number}, {name})\n" for number, name in enumerate(names))
    # Without start files .bss holds only shared memory; -Bsymbolic keeps its bounds from being Python's.
    link_flags = ("-nostartfiles", "-Wl,-Bsymbolic", runtime()._name)
    return ctypes.PyDLL(_build(f'#include "cuda.h"\n{source}\n{exports}', KERNEL_FLAGS, link_flags))


def _build(source, compile_flags, link_flags):
    import fcntl  # Not on Windows, where this module must still import.

    emulator = [path.read_text() for path in sorted([*HERE.glob("*.h"), *HERE.glob("*.cpp")])]
    recipe = repr((source, emulator, COMMON_FLAGS, compile_flags, link_flags, _gxx("--version")))
    library = CACHE / f"{hashlib.sha256(recipe.encode()).hexdigest()[:20]}.so"
    CACHE.mkdir(parents=True, exist_ok=True)
    with library.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not library.exists():
            # Linking is a step of its own, or g++ would bring in the sanitizers' libraries.
            compiled, linked = library.with_suffix(".o"), library.with_suffix(".tmp")
            _gxx(*COMMON_FLAGS, *compile_flags, "-c", "-xc++", "-", "-o", compiled, source=source)
            _gxx("-shared", compiled, *link_flags, "-o", linked)
            compiled.unlink()
            linked.rename(library)
    return str(library)


def _gxx(*arguments, source=""):
    done = subprocess.run(["g++", *arguments], input=source, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"g++ failed:\n{done.stderr}")
    return done.stdout
