"""Checks of plain arguments. Each error names the argument, what it was and what would do."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def check_number(
    name: str, value: Any, least: float = 0, most: float = math.inf, open_ends: bool = False
) -> None:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}")
    inside = least < float(value) < most if open_ends else least <= float(value) <= most
    if not (inside and math.isfinite(value)):
        limits = f"above {least}" if open_ends else f"at least {least}"
        if most < math.inf:
            limits += f" and below {most}" if open_ends else f" and at most {most}"
        raise ValueError(f"{name} must be finite and {limits}, not {value!r}")


def check_positive(name: str, value: Any) -> None:
    check_number(name, value, open_ends=True)


def check_integer(name: str, value: Any, least: int = 1, most: float = math.inf) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    check_number(name, value, least, most)


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if getattr(value, "ndim", 0) or value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_numbers(name: str, values: Any, count: int, meaning: str) -> tuple[float, ...]:
    """Return `values` as `count` finite floats."""
    try:
        numbers = tuple(float(value) for value in values) if not isinstance(values, str) else ()
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name} must be {count} finite numbers, {meaning}, not {values!r}")
    return numbers


def check_spacing(spacing: Any, ndim: int) -> tuple[float, ...]:
    """Return a pixel's size along each axis."""
    if spacing is None:
        return (1.0,) * ndim
    sizes = check_numbers("spacing", spacing, ndim, "one for each spatial axis")
    if min(sizes) <= 0:
        raise ValueError(f"spacing must be positive along every axis, not {spacing!r}")
    return sizes
