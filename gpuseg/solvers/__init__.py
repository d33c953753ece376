"""Solvers move the boundary under a force. They know no model."""

from typing import Any

from .convex import Convex
from .level_set import LevelSet
from .protocol import Solver

__all__ = ["SOLVERS", "Convex", "LevelSet", "Solver", "resolve_solver"]

SOLVERS: dict[str, Solver] = {"convex": Convex(), "level_set": LevelSet()}


def resolve_solver(solver: Any) -> Solver:
    if isinstance(solver, Solver) and not isinstance(solver, type):
        return solver
    if isinstance(solver, str) and solver in SOLVERS:
        return SOLVERS[solver]
    error = ValueError if isinstance(solver, str) else TypeError
    raise error(
        f"solver must be {' or '.join(map(repr, SOLVERS))}, or an object such as Convex(), not {solver!r}"
    )
