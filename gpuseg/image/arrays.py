"""Taking the caller's kind of array onto a backend, and giving the same kind back."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..threads import copying_threads, side_by_side

DLPACK_CPU = 1


def _is_tensor(array: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def is_chunked(array: Any) -> bool:
    dask_array = sys.modules.get("dask.array")
    return dask_array is not None and isinstance(array, dask_array.Array)


def _is_foreign(array: Any) -> bool:
    return hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray)


def _is_on_device(array: Any, backend: Backend) -> bool:
    return backend.xp is not np and isinstance(array, backend.xp.ndarray)


def readable(array: Any, name: str, backend: Backend) -> Array:
    """`array` as a real-valued NumPy array, or as the backend's own if it is on a device."""
    if _is_tensor(array):
        array = array.detach().resolve_conj().resolve_neg()
        if array.is_floating_point() and array.element_size() < 4:
            array = array.float()
        if backend.xp is np or not array.is_cuda:
            array = array.cpu().numpy()
    elif str(getattr(array, "dtype", "")) == "bfloat16":
        array = array.astype("float32")

    if _is_on_device(array, backend):
        if array.dtype == bool:
            array = backend.asarray(array)  # It makes every true byte 1.
    elif _is_foreign(array):
        on_host = array.__dlpack_device__()[0] == DLPACK_CPU
        array = np.from_dlpack(array) if on_host else backend.asarray(array)
    else:
        try:
            array = np.asarray(array)
        except ValueError as error:
            raise ValueError(f"{name} must be a rectangular array: {error}") from None
    if array.dtype.kind not in "buif":
        found = "a string; read the file first" if array.dtype.kind == "U" else array.dtype
        raise TypeError(f"{name} must hold real numbers or booleans, not {found}")
    return array


def upload(array: Array, backend: Backend, dtype: Any = None) -> Array:
    """A `readable` array as a C-contiguous one on the backend. It may share memory with the original."""
    if not isinstance(array, np.ndarray):
        return backend.xp.ascontiguousarray(array, dtype)
    own = array.dtype.newbyteorder("=")
    if backend.xp is np or own.type is np.longdouble:
        return backend.asarray(np.ascontiguousarray(array, dtype or own))
    # The bytes travel as they lie, since a device widens and transposes far faster than the host.
    array = np.atleast_1d(array.astype(own, copy=False))
    axes = np.argsort(-np.abs(array.strides), stable=True)
    arrived = backend.asarray(array.transpose(axes)).transpose(np.argsort(axes).tolist())
    return backend.xp.ascontiguousarray(arrived, dtype)


def copy_of(array: Array) -> Array:
    """With its axes in the same order in memory. Threads share out a large one on the host."""
    if not isinstance(array, np.ndarray) or (threads := copying_threads(array.nbytes)) == 1:
        return array.copy("K")
    copy = np.empty_like(array)
    axis = int(np.argmax(np.multiply(copy.strides, np.greater_equal(copy.shape, threads))))

    def copy_parts(pairs: Iterator[tuple[HostArray, HostArray]]) -> None:
        for pair in pairs:
            np.copyto(*pair)

    side_by_side(
        copy_parts,
        zip(*(np.array_split(each, threads, axis) for each in (copy, array)), strict=True),
        threads,
    )
    return copy


def exact_float(dtype: np.dtype[Any]) -> type[np.floating[Any]]:
    """The narrower of float32 and float64 that holds values of `dtype`."""
    return np.float32 if np.can_cast(dtype, np.float32) else np.float64


def returner(original: Any, backend: Backend) -> Callable[[Array], Any]:
    """A function that turns a backend's array into one of `original`'s kind, on its device."""
    if _is_on_device(original, backend):
        return _unchanged
    if not _is_foreign(original):
        return backend.to_host
    device = original.device
    if _is_tensor(original):
        return partial(_to_tensor, backend, device)
    if type(original).__module__.partition(".")[0] == "cupy":

        def to_cupy(array: Array) -> Any:
            with device:
                return sys.modules["cupy"].asarray(array)

        return to_cupy
    if hasattr(original, "__array_namespace__"):
        namespace = original.__array_namespace__()
        return lambda array: namespace.asarray(backend.to_host(array), device=device)
    return backend.to_host


def _to_tensor(backend: Backend, device: Any, array: Array) -> Any:
    torch = sys.modules["torch"]
    if backend.xp is np or device.type != "cuda":
        return torch.from_numpy(backend.to_host(array)).to(device)
    # CuPy reuses its memory without regard to torch's streams, so torch gets a copy of its own.
    # Each exchange makes the taker's stream wait: torch's for the array, then CuPy's for the copy.
    tensor = torch.from_dlpack(array).clone()
    backend.xp.from_dlpack(tensor)
    return tensor


def _unchanged(array: Array) -> Array:
    return array
