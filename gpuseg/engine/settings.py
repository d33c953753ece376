"""The arguments that say how to segment, checked before any work."""

import inspect
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..backends import handle, select_backend
from ..backends.protocol import Backend
from ..checks import check_choice, check_integer, check_number
from ..image.inputs import check_inputs
from ..image.intensities import Intensities
from ..models import Fit, Model, resolve_model
from ..models.custom import Custom
from ..solvers import Solver, resolve_solver
from .progress import Observer


@dataclass(frozen=True)
class Settings:
    model: Model | None
    """None leaves the choice to the image."""
    solver: Solver
    smoothness: float
    connected: bool
    max_iter: int | None
    callback: Observer | None
    backend: Backend

    @property
    def intensities(self) -> Intensities | None:
        """The scale that a fitted model brings with it."""
        return self.model.intensities if isinstance(self.model, Fit) else None

    @property
    def runs_callers_code(self) -> bool:
        parts = (part for part in (self.model, self.solver) if part is not None)
        is_ours = all(type(part).__module__.startswith("gpuseg.") for part in parts)
        return not is_ours or isinstance(self.model, Custom) or self.callback is not None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process finds the backend anew, by its name."""
        arguments = {**vars(self), "model": self.model or "auto", "backend": handle(self.backend)}
        return partial(check_settings, **arguments), ()


def check_settings(
    model: Any = "auto",
    *,
    solver: Any = "convex",
    smoothness: float = 1.0,
    connected: bool = False,
    max_iter: int | None = None,
    callback: Observer | None = None,
    backend: str | Backend = "auto",
) -> Settings:
    check_number("smoothness", smoothness)
    check_choice("connected", connected, (False, True))
    if max_iter is not None:
        check_integer("max_iter", max_iter)
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be a function of the state, not {callback!r}")
    chosen, mover = resolve_model(model), resolve_solver(solver)
    return Settings(chosen, mover, float(smoothness), connected, max_iter, callback, select_backend(backend))


def split_options(function: str, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those for `check_settings`, and those for `check_inputs`."""
    of_run, of_image = (
        inspect.signature(check).parameters.keys() for check in (check_settings, check_inputs)
    )
    if unknown := options.keys() - of_run - (of_image - {"image"}):
        raise TypeError(f"{function}() got an unexpected keyword argument {min(unknown)!r}")
    return (
        {name: value for name, value in options.items() if name in of_run},
        {name: value for name, value in options.items() if name not in of_run},
    )
