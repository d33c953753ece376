"""Check a launch's arguments against the kernel's declaration, and deduce its template arguments."""

from typing import Any, NamedTuple

import numpy as np

from .arguments import Caster, caster, check_array
from .sources import TEMPLATE_ARGUMENTS, Kernel


class _Form(NamedTuple):
    """All that follows from the kinds of a launch's arguments."""

    instantiation: str
    casters: tuple[tuple[int, Caster], ...]
    """For the arguments that cannot be passed as they are, by position."""


class Signature:
    """Checks each combination of types, dtypes and layouts once, and from then on only converts numbers."""

    def __init__(self, kernel: Kernel, array_type: Any, null: Any) -> None:
        """`null` is what stands for an array that is None."""
        self._kernel, self._array_type, self._null = kernel, array_type, null
        self._per_axis = [at for at, parameter in enumerate(kernel.parameters) if parameter.is_per_axis]
        self._forms: dict[tuple[Any, ...], _Form] = {}

    def bind(self, arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
        """The C++ name of what to launch, and the values to pass to it."""
        array_type, values = self._array_type, list(arguments)
        if len(values) != len(self._kernel.parameters):
            raise TypeError(
                f"{self._kernel.name} takes {len(self._kernel.parameters)} arguments, not {len(values)}"
            )
        kinds = (
            *[
                (each.dtype, each.flags.c_contiguous) if isinstance(each, array_type) else type(each)
                for each in arguments
            ],
            *[len(arguments[at]) for at in self._per_axis],
        )
        form = self._forms.get(kinds) or self._forms.setdefault(kinds, self._check(arguments))
        try:
            for at, cast in form.casters:
                values[at] = cast(values[at])
        except (TypeError, OverflowError) as error:
            raise self._blame(at, error) from error
        return form.instantiation, tuple(values)

    def _check(self, arguments: tuple[Any, ...]) -> _Form:
        casters: dict[int, Caster] = {}
        for at, (parameter, argument) in enumerate(zip(self._kernel.parameters, arguments, strict=True)):
            try:
                if not parameter.is_array:
                    casters[at] = caster(parameter, argument)
                elif argument is not None:
                    check_array(parameter, self._array_type, argument)
                elif self._null is not None:
                    casters[at] = lambda _: self._null
            except TypeError as error:
                raise self._blame(at, error) from error
        deduced = tuple(self._deduce(name, arguments) for name in self._kernel.template_parameters)
        return _Form(self._kernel.instantiation(deduced), tuple(casters.items()))

    def _blame(self, at: int, error: Exception) -> TypeError:
        return TypeError(f"{self._kernel.name}, argument {self._kernel.parameters[at].name}: {error}")

    def _deduce(self, name: str, arguments: tuple[Any, ...]) -> str:
        if name == "D":
            found = {str(len(arguments[at])) for at in self._per_axis}
        else:
            found = {
                "double" if array.dtype == np.float64 else "float"
                for parameter, array in zip(self._kernel.parameters, arguments, strict=True)
                if parameter.type_name == "Real"
            }
        allowed = TEMPLATE_ARGUMENTS[name]
        if len(found) != 1 or not found.issubset(allowed):
            raise TypeError(
                f"{self._kernel.name} needs {name} to be one of {allowed} throughout, not {sorted(found)}"
            )
        return found.pop()
