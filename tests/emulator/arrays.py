"""A stand-in for CuPy's arrays and namespace: NumPy inside, and at least as strict as CuPy outside."""

import functools
import inspect
import threading
from dataclasses import dataclass
from types import ModuleType, SimpleNamespace

import numpy as np

DLPACK_CUDA = 2

NEED_CUDA_LIBRARIES = {
    *("matmul", "dot", "vdot", "inner", "outer", "tensordot", "einsum", "cov", "corrcoef"),
    *("convolve", "correlate", "polyfit", "linalg", "fft", "random"),
}
# CuPy has to read something back to size or to check the result of these.
SYNCHRONISING = {
    *("nonzero", "flatnonzero", "argwhere", "extract", "compress", "place", "trim_zeros"),
    *("bincount", "histogram", "unique", "percentile", "quantile"),
}
UPLOADING = {"array", "asarray", "asanyarray"}
UNINITIALISED = {"empty", "empty_like"}


@dataclass
class Traffic:
    """What has passed between the host and the device."""

    launches: int = 0
    """Kernels, and array calls that compute, copy or fill."""
    uploads: int = 0
    downloads: int = 0
    downloaded_bytes: int = 0

    def reset(self):
        self.launches = self.uploads = self.downloads = self.downloaded_bytes = 0

    def count_download(self, nbytes=8):
        self.downloads += 1
        self.downloaded_bytes += nbytes


class Current(threading.local):
    """Each thread starts on the first device and its default stream."""

    device = 0
    stream = 0


class DeviceArray:
    """An array that the host can read only by a counted download."""

    __slots__ = ("_memory", "_xp", "device")
    __array_ufunc__ = None
    __hash__ = None

    def __init__(self, memory, xp):
        self._memory = memory
        self._xp = xp
        self.device = SimpleNamespace(id=xp.current.device)

    def __repr__(self):
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed: use .get()")

    def __dlpack_device__(self):
        return DLPACK_CUDA, self.device.id

    def __dlpack__(self, **options):
        raise BufferError("Only the emulated from_dlpack can take an emulated array")

    def __getattr__(self, name):
        if name.startswith("_") or name in ("data", "base", "flat") or not hasattr(_cupy().ndarray, name):
            raise AttributeError(f"Device arrays have no attribute {name!r}")
        attribute = getattr(self._memory, name)
        if callable(attribute):
            return _on_device(name, attribute, self._xp, getattr(_cupy().ndarray, name), self)
        return _wrap(attribute, self._xp)

    def get(self, out=None):
        self._xp.traffic.count_download(self._memory.nbytes)
        if out is None:
            return self._memory.copy()
        _copy_exactly(out, self._memory)
        return out

    def set(self, host):
        self._xp.traffic.uploads += 1
        _copy_exactly(self._memory, _upload(host))

    def item(self):
        return self.get().item()

    def tolist(self):
        return self.get().tolist()

    def tobytes(self):
        return self.get().tobytes()

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    def __len__(self):
        return len(self._memory)

    def __iter__(self):
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key):
        part = self._memory[self._host_key(key)]
        if not _is_view(part, [self._memory]):
            self._xp.traffic.launches += 1
        return _wrap(part, self._xp)

    def __setitem__(self, key, value):
        self._xp.traffic.launches += 1
        self._memory[self._host_key(key)] = _operand(value)

    def _host_key(self, key):
        parts = _unwrap(key if isinstance(key, tuple) else (key,), allow_host=True)
        if any(isinstance(part, np.ndarray) and part.dtype == bool for part in parts):
            self._xp.traffic.count_download()
        # With an ellipsis, a single item is a view, as it is in CuPy.
        return parts if any(part is ... for part in parts) else (*parts, ...)


def _add_operator(name):
    def method(self, *others):
        self._xp.traffic.launches += 1
        with np.errstate(all="ignore"):
            result = getattr(self._memory, name)(*map(_operand, others))
        return _wrap(_in_c_order(result, [self._memory]), self._xp)

    setattr(DeviceArray, name, method)


for _name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
):
    for _form in ("", "r", "i"):
        _add_operator(f"__{_form}{_name}__")
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert"):
    _add_operator(f"__{_name}__")


class Namespace(ModuleType):
    """The emulated ``cupy``: NumPy's function for each name that CuPy has too."""

    ndarray = DeviceArray

    def __init__(self):
        super().__init__("emulated_cupy")
        self.traffic = Traffic()
        self.current = Current()

    def __getattr__(self, name):
        _refuse_cuda_libraries(name)
        if name.startswith("_") or not hasattr(_cupy(), name):
            raise AttributeError(f"CuPy has no attribute {name!r}")
        attribute = getattr(np, name)
        if callable(attribute) and not isinstance(attribute, type):
            return _on_device(name, attribute, self, getattr(_cupy(), name))
        return attribute

    def asnumpy(self, array):
        return array.get() if isinstance(array, DeviceArray) else np.asarray(array)

    def from_dlpack(self, array):
        if not isinstance(array, DeviceArray):
            raise TypeError(f"from_dlpack needs an array on the device, not {type(array).__name__}")
        return array


def memory_of(array):
    """The NumPy array behind a device array, for the device alone."""
    return array._memory


def _on_device(name, function, xp, cupy_function, *bound):
    _refuse_cuda_libraries(name)

    def call(*args, **kwargs):
        _check_cupy_takes(cupy_function, (*bound, *args), kwargs)
        if name in SYNCHRONISING or (name == "where" and len(args) == 1):
            xp.traffic.count_download()
        if isinstance(function, np.ufunc):
            operands = map(_operand, args)
        else:
            operands = _unwrap(args, allow_host=name in UPLOADING)
        with np.errstate(all="ignore"):
            result = function(*operands, **{key: _unwrap(value) for key, value in kwargs.items()})
        if name in UPLOADING and not isinstance(args[0], DeviceArray):
            xp.traffic.uploads += 1
            result = _upload(result)
        elif name in UNINITIALISED:
            result.ravel(order="K").view(np.uint8).fill(0xFF)
        else:
            sources = [memory_of(value) for value in (*bound, *args) if isinstance(value, DeviceArray)]
            if isinstance(function, np.ufunc) or not _is_view(result, sources):
                xp.traffic.launches += 1
            if (isinstance(function, np.ufunc) or name == "where") and "out" not in kwargs:
                result = _in_c_order(result, sources)
        return _wrap(result, xp)

    return call


def _in_c_order(result, sources):
    """As CuPy makes an elementwise result. NumPy keeps the order of the operands."""
    is_new = isinstance(result, np.ndarray) and not _is_view(result, sources)
    return np.asarray(result, order="C") if is_new else result


def _is_view(result, sources):
    return isinstance(result, np.ndarray) and any(np.may_share_memory(result, source) for source in sources)


def _check_cupy_takes(function, args, kwargs):
    """CuPy lacks some of NumPy's keywords, such as ``where`` and ``initial``."""
    if isinstance(function, _cupy().ufunc):
        if unknown := set(kwargs) - {"out", "dtype", "casting"}:
            raise TypeError(f"CuPy's ufuncs do not take {unknown}")
    elif signature := _signature(function):
        signature.bind(*args, **kwargs)


@functools.cache
def _signature(function):
    try:
        return inspect.signature(function)
    except ValueError:
        return None


def _upload(host):
    if host.dtype.kind not in "biufc" or host.dtype.char in "gG":
        raise ValueError(f"Unsupported dtype {host.dtype}")
    return host.astype(host.dtype.newbyteorder("="))


def _copy_exactly(destination, source):
    if destination.shape != source.shape or not destination.flags.c_contiguous:
        raise ValueError("A transfer needs a contiguous array of the same shape")
    np.copyto(destination, source, casting="no")


def _refuse_cuda_libraries(name):
    if name in NEED_CUDA_LIBRARIES:
        raise AttributeError(f"{name} needs CUDA libraries that gpuseg does not install")


def _wrap(value, xp):
    if isinstance(value, np.ndarray | np.generic):
        return DeviceArray(np.asarray(value), xp)
    if type(value) in (tuple, list):
        return type(value)(_wrap(item, xp) for item in value)
    return value


def _unwrap(value, allow_host=False):
    if isinstance(value, DeviceArray):
        return value._memory
    if isinstance(value, np.ndarray) and not allow_host:
        raise TypeError("A NumPy array cannot be mixed with device arrays")
    if type(value) in (tuple, list):
        return type(value)(_unwrap(item, allow_host) for item in value)
    return value


def _operand(value):
    if isinstance(value, tuple | list):
        raise TypeError(f"A {type(value).__name__} cannot be mixed with device arrays")
    return _unwrap(value)


@functools.cache
def _cupy():
    import cupy

    return cupy
