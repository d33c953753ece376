"""Finding and choosing a backend."""

import os
import warnings
from collections.abc import Callable
from functools import cache

from .faults import BrokenBackendError
from .protocol import Backend


def _load_cuda() -> Backend:
    from . import cuda

    return cuda.load()


def _load_native() -> Backend:
    from . import native

    return native.load()


def _load_numpy() -> Backend:
    from . import numpy

    return numpy


_LOADERS: dict[str, Callable[[], Backend]] = {
    "cuda": _load_cuda,
    "native": _load_native,
    "numpy": _load_numpy,
}
"""Fastest first."""


@cache
def _probe(name: str) -> Backend | RuntimeError:
    """The backend, or the reason why it cannot run here."""
    try:
        return _LOADERS[name]()
    except RuntimeError as error:
        return type(error)(str(error))  # Without the traceback, which would keep the caller's arrays alive.


def available_backends() -> tuple[str, ...]:
    """Name the backends that work on this machine, fastest first.

    Examples
    --------
    >>> "numpy" in available_backends()
    True
    """
    return tuple(name for name, fault in backend_faults().items() if fault is None)


def backend_faults() -> dict[str, str | None]:
    """For each backend, why it cannot run here, or None if it can."""
    return {
        name: str(found) if isinstance(found := _probe(name), RuntimeError) else None for name in _LOADERS
    }


@cache
def _fastest() -> str:
    """Being cached, it warns once of a backend that should have worked."""
    fastest = available_backends()[0]
    for name in _LOADERS:
        if isinstance(found := _probe(name), BrokenBackendError):
            warnings.warn(f"gpuseg runs on {fastest!r}, not {name!r}: {found}", RuntimeWarning, stacklevel=3)
    return fastest


def select_backend(backend: str | Backend) -> Backend:
    """Resolve a ``backend`` argument. One that is asked for by name is never replaced by another."""
    if not isinstance(backend, str):
        if not hasattr(backend, "xp"):
            raise TypeError(f"backend must be a name, such as 'auto', not {backend!r}")
        return backend
    source = "backend"
    if backend == "auto" and os.environ.get("GPUSEG_BACKEND"):
        source, backend = "GPUSEG_BACKEND", os.environ["GPUSEG_BACKEND"]
    if backend == "auto":
        backend = _fastest()
    if backend not in _LOADERS:
        raise ValueError(f"{source} is {backend!r}; use one of {', '.join(map(repr, ['auto', *_LOADERS]))}")
    found = _probe(backend)
    if isinstance(found, RuntimeError):
        raise ValueError(f"{source} is {backend!r}, which cannot run here: {found}")
    return found


def handle(backend: Backend) -> str | Backend:
    """What finds `backend` again: its name if that will do, since a name can be pickled."""
    return backend.name if backend.name in _LOADERS and _probe(backend.name) is backend else backend
