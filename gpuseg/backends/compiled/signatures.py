"""Check a launch's arguments against the kernel's declaration, and deduce its template arguments."""

from typing import Any

import numpy as np

from .arguments import caster
from .sources import TEMPLATE_ARGUMENTS, Kernel


class Signature:
    """The checks of one kernel's arguments, with all that depends only on the kernel worked out."""

    def __init__(self, kernel: Kernel, array_type: type) -> None:
        self._kernel = kernel
        numbered = list(enumerate(kernel.parameters))
        self._casters = [caster(parameter, array_type) for parameter in kernel.parameters]
        self._witnesses = {
            "D": [at for at, parameter in numbered if parameter.is_per_axis],
            "Real": [at for at, parameter in numbered if parameter.type_name == "Real"],
        }

    def cast(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        name = self._kernel.name
        if len(arguments) != len(self._casters):
            raise TypeError(f"{name} takes {len(self._casters)} arguments, not {len(arguments)}")
        values: list[Any] = []
        try:
            for cast, argument in zip(self._casters, arguments, strict=True):
                values.append(cast(argument))
        except (TypeError, OverflowError) as error:
            raise TypeError(
                f"{name}, argument {self._kernel.parameters[len(values)].name}: {error}"
            ) from error
        return tuple(values)

    def instantiation(self, arguments: tuple[Any, ...]) -> str:
        deduced = [self._deduce(parameter, arguments) for parameter in self._kernel.template_parameters]
        return self._kernel.instantiation(tuple(deduced))

    def _deduce(self, parameter: str, arguments: tuple[Any, ...]) -> str:
        name_of = _axis_count if parameter == "D" else _real_name
        found = {name_of(arguments[at]) for at in self._witnesses[parameter]}
        name, allowed = self._kernel.name, TEMPLATE_ARGUMENTS[parameter]
        if len(found) != 1 or not found.issubset(allowed):
            raise TypeError(
                f"{name} needs {parameter} to be one of {allowed} throughout, not {sorted(found)}"
            )
        return found.pop()


def _axis_count(values: Any) -> str:
    return str(len(values))


def _real_name(array: Any) -> str:
    return "double" if array.dtype == np.float64 else "float"
