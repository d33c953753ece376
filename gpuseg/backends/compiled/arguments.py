"""Python values as kernel arguments."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from .sources import DTYPES, Parameter

Caster = Callable[[Any], Any]

_INTEGERS = int, np.integer, np.bool_
_NUMBERS = float, np.floating, *_INTEGERS


def check_array(parameter: Parameter, array_type: Any, array: Any) -> None:
    names = ("float", "double") if parameter.type_name == "Real" else (parameter.type_name,)
    dtypes = [np.dtype(DTYPES[name]) for name in names]
    if not isinstance(array, array_type):
        raise TypeError(f"expected a device array, not {type(array).__name__}")
    if array.dtype not in dtypes:
        raise TypeError(f"expected {' or '.join(map(str, dtypes))}, not {array.dtype}")
    if not array.flags.c_contiguous:
        raise TypeError("expected a C-contiguous array")


def caster(parameter: Parameter, example: Any) -> Caster:
    """For values of the example's type. It raises TypeError or OverflowError for one that does not fit."""
    number_type: Any = DTYPES[parameter.type_name]
    if parameter.is_struct:
        return lambda values: _as_struct(number_type, *values)
    return _number_caster(number_type, example)


def _number_caster(number_type: type[np.generic], example: Any) -> Caster:
    # A device scalar would convert too, but by a hidden download.
    if not isinstance(example, _NUMBERS):
        raise TypeError(f"expected a number, not {type(example).__name__}")
    if issubclass(number_type, np.floating) or isinstance(example, int):
        return number_type
    if not isinstance(example, _INTEGERS):
        raise TypeError(f"expected an integer, not {example}")
    # NumPy checks the range of a Python integer, and wraps its own.
    return lambda value: number_type(int(value))


@lru_cache(1024, typed=True)
def _as_struct(number_type: type[np.generic], *values: Any) -> Any:
    """A NumPy array of one item is passed by value. CuPy would describe a record's fields at each launch."""
    numbers = [_number_caster(number_type, value)(value) for value in values]
    if issubclass(number_type, np.integer) and min(numbers, default=1) < 1:
        raise TypeError(f"expected positive lengths, not {values}")
    return (struct := np.array(numbers, number_type)).view(f"V{struct.nbytes}")
