"""Host values of a batch, so that code written for one image can run on many in step.

On a `BatchBackend`, an array holds all the images' arrays but looks like one image's, and
`to_host` gives a `PerImage`. Arithmetic on numbers just works. Anything more goes through
`per_image`. Where the images would take different branches, `Diverged` says how to regroup them.
"""

import dataclasses
from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")


class Diverged(Exception):
    """The images cannot go on in step. Those with equal keys may."""

    def __init__(self, keys: Iterable[Hashable]) -> None:
        self.keys = list(keys)


def _agreed(keys: list[T]) -> T:
    if any(key != keys[0] for key in keys):
        raise Diverged(keys)
    return keys[0]


class PerImage(np.ndarray[Any, Any]):
    """An array whose first axis counts images. As a condition or an integer it is what they agree on."""

    def __bool__(self) -> bool:
        return _agreed([bool(value) for value in self.view(np.ndarray)])

    def __int__(self) -> int:
        return _agreed([int(value) for value in self.view(np.ndarray)])


def per_image(function: Callable[P, T]) -> Callable[P, T]:
    """Call a host function for each image if an argument holds a `PerImage`, and stack what it returns.

    Arguments and results may be tuples and dataclasses of arrays and numbers.
    """

    @wraps(function)
    def mapped(*arguments: P.args, **options: P.kwargs) -> T:
        count = _image_count(arguments)
        if count is None:
            return function(*arguments, **options)
        return _stacked([function(*of_image(arguments, index), **options) for index in range(count)])

    return mapped


def of_image(value: Any, index: int) -> Any:
    """One image's share of a value."""
    if isinstance(value, PerImage):
        return value.view(np.ndarray)[index]
    parts = _parts(value)
    return value if parts is None else _rebuilt(value, [of_image(part, index) for part in parts])


def _image_count(value: Any) -> int | None:
    if isinstance(value, PerImage):
        return len(value)
    return next(filter(None, map(_image_count, _parts(value) or ())), None)


def _stacked(values: list[Any]) -> Any:
    if _parts(values[0]) is not None:
        columns = zip(*(_parts(value) or () for value in values), strict=True)
        return _rebuilt(values[0], [_stacked(list(column)) for column in columns])
    if isinstance(values[0], int | str):
        return _agreed(values)
    _agreed([np.shape(value) for value in values])
    return np.stack(values).view(PerImage)


def _parts(value: Any) -> Iterable[Any] | None:
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return value if isinstance(value, tuple) else None


def _rebuilt(like: Any, parts: list[Any]) -> Any:
    return tuple(parts) if type(like) is tuple else type(like)(*parts)
