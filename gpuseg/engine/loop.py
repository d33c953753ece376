"""The one outer loop: statistics, force, solver step, until the boundary rests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..backends import handle
from ..backends.protocol import Array, Tally
from ..image.problem import Problem
from ..models import Model
from ..models.custom import Custom
from ..results.result import Result
from ..results.snapshot import Snapshot
from ..results.state import Iteration, Reason, State
from ..starts import hinted_start
from ..statistics.sides import anchor, nearest_box_centre, oriented
from .energy import Energy, Evidence, Stage
from .levels import Level
from .settings import Observer, Settings

FEWEST_CELLS = 8
"""A coarse grid is skipped if its mean side is shorter."""
REMNANT = 0.5
"""A refined object that dwindles to this share is lost: statistics of what is left would fit the noise."""
CRUMB = 0.01
"""So is a side that dwindles to this share of its greatest size in an attempt."""
RELAXATIONS = (0.5, 0.25)
"""When the boundary's price erases an object that is known to be there, these shares of it are tried."""


class _Record(NamedTuple):
    cell: int
    tally: Tally
    idle: Any
    """Whether this image was only waiting for others in its batch."""


@dataclass
class Run:
    """One segmentation in progress."""

    problem: Problem
    model: Model
    settings: Settings
    observers: Sequence[Observer] = ()
    history: list[_Record] = field(default_factory=list)
    relaxation: float = 1.0
    """The share of the boundary's price in the present attempt."""
    largest: Any = 0.0
    """The most pixels that the smaller side has had in the present attempt."""
    coarse_answer: Array | None = None
    """An object that a coarse grid held, but that was too faint to pay for a fine boundary."""

    def solve(self) -> tuple[Array, Reason]:
        """Try one start after another until an object survives."""
        problem = self.problem
        for start, relaxation in self._attempts():
            self.relaxation, self.largest = relaxation, 0.0
            energy = self.model.energy(problem, start)
            mask, reason = self._descend(energy, start)
            if reason != "no object":
                return self._finished(mask, energy), reason
        if self.coarse_answer is not None:
            return self._finished(self.coarse_answer, energy), "rested"
        if problem.hints.promise_object:
            return hinted_start(problem), "hint only"
        return problem.backend.xp.zeros(problem.shape, bool), "no object"

    def _finished(self, mask: Array, energy: Energy) -> Array:
        problem = self.problem
        if self.settings.connected:
            return nearest_box_centre(problem, mask) if anchor(problem) is None else mask
        # Sides can trade places on the way, unless hints, a fit or the user's own force say which is which.
        held = problem.bound or not energy.refits or isinstance(self.model, Custom)
        return mask if held else oriented(problem, mask)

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

    def _descend(self, energy: Energy, mask: Array) -> tuple[Array, Reason]:
        """Solve from coarse to fine."""
        reason: Reason = "rested"
        stages = self.settings.solver.plan(energy.stages, self.settings.smoothness)
        for stage in stages:
            if len(self.history) == self.settings.max_iter:
                return mask, "max_iter"
            if stage.cell > 1 and self.problem.mean_side < FEWEST_CELLS * stage.cell:
                reason = "no object"
                continue
            if reason == "no object":
                stage = replace(stage, refines=False)
            mask, reason = self._settle(energy, stage.relaxed(self.relaxation), mask)
            if reason == "callback":
                break
            if reason == "no object" and stage.refines and not self._may_shrink:
                self.coarse_answer = mask
        return mask, reason

    def _settle(self, energy: Energy, stage: Stage, mask: Array) -> tuple[Array, Reason]:
        """Iterate on one grid. If the object is lost, return the best mask that had it."""
        level = Level(self.problem, energy, stage, self.settings, mask)
        start, fingerprints, resting, largest = mask, [0.0], np.False_, 0.0
        remnant, crumb = (0.0, 0.0) if self._may_shrink else (REMNANT * stage.refines, CRUMB)
        for _ in range(stage.rounds):
            evidence = energy.evidence(mask)
            moved, tally = level.advance(evidence, mask, resting)
            self.history.append(_Record(stage.cell, tally, resting))
            if self._told_to_stop(moved, evidence):
                return moved, "callback"
            smaller_side = np.minimum(tally.inside, tally.outside) * math.prod(level.factors)
            largest, self.largest = np.maximum(largest, smaller_side), np.maximum(self.largest, smaller_side)
            if energy.refits and smaller_side <= np.maximum(remnant * largest, crumb * self.largest):
                return start if remnant else mask, "no object"
            mask = moved
            resting = np.less_equal(tally.changed, stage.tolerance * tally.boundary)
            if np.asarray(resting).all() or len(self.history) == self.settings.max_iter:
                break
            fingerprints.append((fingerprints[-1] + tally.fingerprint) % 2**32)
            if any(~resting & (earlier == fingerprints[-1]) for earlier in fingerprints[:-1]):
                return mask, "cycle"
        return mask, "rested" if resting else "max_iter"

    @property
    def _may_shrink(self) -> bool:
        """A finer grid may rightly shed the halo around seeds, or cut off a neighbour."""
        return self.problem.hints.object_seeds is not None or self.settings.connected

    def _told_to_stop(self, mask: Array, evidence: Evidence) -> bool:
        if not self.observers:
            return False
        state = State(
            len(self.history), *self._iteration(self.history[-1]), self.problem.frame, mask, evidence
        )
        verdicts = [observer(state) for observer in self.observers]
        return any(verdicts)

    def _iteration(self, record: _Record) -> Iteration:
        """In pixels rather than cells."""
        cell, tally = record.cell, record.tally
        changed = round(tally.changed) * math.prod(self.problem.factors(cell))
        return Iteration(float(tally.energy) * cell ** (self.problem.dimensions - 1), changed, cell)

    def result(self, mask: Any, reason: Reason, image: Snapshot) -> Result:
        """Wrap up the caller's form of the mask."""
        records = (record for record in self.history)
        return Result(
            mask=mask,
            model=self.model.model if isinstance(self.model, Custom) else self.model,
            backend=self.settings.backend.name,
            history=tuple(self._iteration(record) for record in records if not record.idle),
            reason=reason,
            confidence=1.0,
            spacing=self.problem.frame.spacing,
            _image=image,
            _backend=handle(self.settings.backend),
        )
