"""Python values as kernel arguments. Each caster is made once, and checks every value that it is given."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from .sources import DTYPES, Parameter

Caster = Callable[[Any], Any]

NULL = np.uint64(0)
_INTEGERS = int, np.integer, np.bool_
_NUMBERS = float, np.floating, *_INTEGERS


def caster(parameter: Parameter, array_type: type) -> Caster:
    """A function that gives what a kernel must be passed, or raises TypeError or OverflowError."""
    names = ("float", "double") if parameter.type_name == "Real" else (parameter.type_name,)
    dtypes = tuple(np.dtype(DTYPES[name]) for name in names)
    if parameter.is_array:
        return partial(_as_pointer, array_type, dtypes)
    if parameter.is_struct:
        return lambda values: _as_struct(dtypes[0], *values)
    return partial(_as_number, dtypes[0])


def _as_pointer(array_type: Any, dtypes: tuple[np.dtype[Any], ...], array: Any) -> Any:
    if array is None:
        return NULL
    if not isinstance(array, array_type):
        raise TypeError(f"expected a device array, not {type(array).__name__}")
    if array.dtype not in dtypes:
        raise TypeError(f"expected {' or '.join(map(str, dtypes))}, not {array.dtype}")
    if not array.flags.c_contiguous:
        raise TypeError("expected a C-contiguous array")
    return array


def _as_number(dtype: np.dtype[Any], value: Any) -> Any:
    # A device scalar would convert too, but by a hidden download.
    if not isinstance(value, _NUMBERS):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    if dtype.kind == "f":
        return dtype.type(value)
    if not isinstance(value, _INTEGERS):
        raise TypeError(f"expected an integer, not {value}")
    return dtype.type(int(value))  # NumPy checks the range of a Python integer, and wraps its own.


@lru_cache(1024, typed=True)
def _as_struct(dtype: np.dtype[Any], *values: Any) -> Any:
    """A NumPy array of one record is passed by value."""
    numbers = [_as_number(dtype, value) for value in values]
    if dtype.kind == "i" and min(numbers, default=1) < 1:
        raise TypeError(f"expected positive lengths, not {values}")
    return np.array([(numbers,)], dtype=[("values", dtype, (len(numbers),))])
