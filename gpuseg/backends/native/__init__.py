"""The native backend: the kernels of ``kernels/``, compiled for the CPU when the package is installed."""

from ..compiled.sources import kernel_folder, shipped_modules
from .backend import NativeBackend
from .digest import source_digest
from .launcher import Launcher

__all__ = ["NativeBackend", "load"]

_INSTALL = "With GCC or Clang installed, run pip install . again in a checkout, adding --editable if it was."


def load(instruction_set: str | None = None) -> NativeBackend:
    """The backend, by default for the best instruction set. Raises RuntimeError with the reason otherwise."""
    try:
        from ._kernels import instruction_sets
        from ._kernels import source_digest as built_from
    except ImportError as error:
        raise RuntimeError(
            f"the C++ extension was not built, or does not load ({error}). {_INSTALL}"
        ) from error
    if built_from != source_digest(kernel_folder()):
        raise RuntimeError(f"the kernels have changed since the C++ extension was built. {_INSTALL}")
    kernels = instruction_sets[instruction_set or next(iter(instruction_sets))]
    return NativeBackend(Launcher(kernels, shipped_modules("cpu")))
