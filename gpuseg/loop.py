"""The one outer loop: statistics, force, solver step, until the boundary rests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from .backends.protocol import Array, Tally
from .energy import Energy, Evidence, Stage
from .levels import Level
from .models import Model
from .problem import Problem
from .result import Iteration, Reason, State
from .settings import Observer, Settings
from .sides import oriented
from .starts import hinted_start

FEWEST_CELLS = 8
"""A coarse grid is skipped if its mean side is shorter."""
RELAXATIONS = (0.5, 0.25)
"""When the boundary's price erases an object that is known to be there, these shares of it are tried."""


@dataclass
class Run:
    """One segmentation in progress."""

    problem: Problem
    model: Model
    settings: Settings
    observers: Sequence[Observer] = ()
    history: list[Iteration] = field(default_factory=list)

    def solve(self) -> tuple[Array, Reason]:
        """Try one start after another until an object survives."""
        problem = self.problem
        for start, relaxation in self._attempts():
            energy = self.model.energy(problem, start)
            mask, reason = self._descend(energy, start, relaxation)
            if reason != "no object":
                # Sides can trade places on the way, unless something holds them.
                held = problem.hints.bind_pixels or self.settings.connected or not energy.refits
                return mask if held else oriented(problem, mask), reason
        if problem.hints.promise_object:
            return hinted_start(problem), "hint only"
        return problem.backend.xp.zeros(problem.shape, bool), "no object"

    def _attempts(self) -> Iterator[tuple[Array, float]]:
        problem, hints = self.problem, self.problem.hints
        if problem.is_constant:
            return
        if hints.init is not None:
            yield hints.init, 1.0
        start = self.model.find_start(problem)
        if start is None and hints.promise_object:
            start = hinted_start(problem)
        if start is None:
            return
        if start is not hints.init:
            yield start, 1.0
        if self.settings.smoothness > 0:
            yield from ((start, relaxation) for relaxation in RELAXATIONS)

    def _descend(self, energy: Energy, mask: Array, relaxation: float) -> tuple[Array, Reason]:
        """Solve from coarse to fine."""
        reason: Reason = "rested"
        stages = self.settings.solver.plan(energy.stages, self.settings.smoothness)
        for stage in stages:
            if len(self.history) == self.settings.max_iter:
                return mask, "max_iter"
            if stage.cell > 1 and self.problem.mean_side < FEWEST_CELLS * stage.cell:
                reason = "no object"
                continue
            refined = replace(
                stage, weight=stage.weight * relaxation, refines=stage.refines and reason != "no object"
            )
            mask, reason = self._settle(energy, refined, mask)
            if reason == "callback":
                break
        return mask, reason

    def _settle(self, energy: Energy, stage: Stage, mask: Array) -> tuple[Array, Reason]:
        """Iterate on one grid. If the object is lost, return the last mask that had it."""
        level = Level(self.problem, energy, stage, self.settings, mask)
        fingerprints, area = [0.0], 0.0
        for _ in range(stage.rounds):
            evidence = energy.evidence(mask)
            moved, tally = level.advance(evidence, mask)
            if self._record(stage, tally, moved, evidence):
                return moved, "callback"
            if energy.refits and (tally.inside <= energy.collapse * area or tally.outside == 0):
                return mask, "no object"
            mask, area = moved, tally.inside
            if tally.changed <= stage.tolerance * tally.boundary:
                return mask, "rested"
            fingerprints.append((fingerprints[-1] + tally.fingerprint) % 2**32)
            if fingerprints[-1] in fingerprints[:-1]:
                return mask, "cycle"
            if len(self.history) == self.settings.max_iter:
                break
        return mask, "max_iter"

    def _record(self, stage: Stage, tally: Tally, mask: Array, evidence: Evidence) -> bool:
        """Note an iteration, and say whether an observer wants to stop."""
        cell, dimensions = stage.cell, self.problem.dimensions
        changed = round(tally.changed) * math.prod(self.problem.factors(cell))
        self.history.append(Iteration(tally.energy * cell ** (dimensions - 1), changed, cell))
        state = State(len(self.history), *self.history[-1], self.problem.frame, mask, evidence)
        return any([observer(state) for observer in self.observers])  # noqa: C419 (all must hear of it)
