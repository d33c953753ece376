"""The one loop: statistics, force and solver step, from coarse to fine, until the boundary rests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array
from ..image.problem import Problem
from ..models.energy import Energy, Evidence
from ..solvers.protocol import Stage, Task
from .progress import Log, Reason
from .rounds import Round, Rounds
from .settings import Settings

FEWEST_CELLS = 8
"""A coarse grid is skipped if its mean side is shorter."""


class Limits(NamedTuple):
    """When a side counts as lost, by the share of its greatest size that is left."""

    on_one_grid: float
    """While it is being refined."""
    overall: float


VANISHING = Limits(0, 0)


class Candidate(NamedTuple):
    """Where a descent ended. If it lost the object, `mask` is the last that had it."""

    mask: Array
    reason: Reason
    energy: Energy
    evidence: Evidence | None = None
    thickness: float = 1.0
    """The smaller side's pixels for each face of the boundary."""
    was_refining: bool = False
    """Whether a coarser grid had held the object that was lost."""
    is_part: bool = False
    """Whether structures that look the same may have been left out on purpose."""


@dataclass
class Descent:
    problem: Problem
    energy: Energy
    settings: Settings
    log: Log
    limits: Limits | None
    """None if an empty or a full mask is as good as any."""
    _largest: float = 0.0

    def run(self, start: Array, starts_near: bool = False, known: Sequence[list[Round]] = ()) -> Candidate:
        """`known` are the rounds of the first stages, if they have been taken already."""
        energy, found, is_found = self.energy, Candidate(start, "rested", self.energy), True
        stages = self.plan(starts_near)
        is_watched = bool(self.log.observers) or self.log.most is not None
        is_foreseen = energy.has_light_rounds and all(stage.likely_rounds for stage in stages)
        runs_ahead = self.problem.backend.xp is not np and is_foreseen and not is_watched
        rounds = Rounds(self.problem, energy, self.settings, int(runs_ahead), list(known))
        for index, planned in enumerate(stages):
            if self.log.is_full:
                return found._replace(reason="max_iter")
            stage, was_refining = planned._replace(refines=planned.refines and is_found), found.was_refining
            found = self._settle(
                stage, found.mask, rounds.of_first([stage, *stages[index + 1 :]], found.mask)
            )
            if found.reason == "callback":
                break
            is_found = found.reason != "no object"
            found = found._replace(was_refining=not is_found and (found.was_refining or was_refining))
        return found

    def plan(self, starts_near: bool) -> list[Stage]:
        energy, side = self.energy, self.problem.mean_side
        cells = [price.cell for price in energy.prices]
        planned = self.settings.solver.plan(
            Task(cells, self.settings.smoothness, starts_near, energy.refits, bool(energy.edges))
        )
        first, *others = (stage for stage in planned if stage.cell == 1 or side >= FEWEST_CELLS * stage.cell)
        return [first._replace(refines=first.refines and first is planned[0]), *others]

    def _settle(self, stage: Stage, start: Array, rounds: Iterator[Round]) -> Candidate:
        """Iterate on one grid."""
        picture, mask, fingerprints, largest = self.problem.picture, start, [0.0], 0.0
        reason: Reason | None = None
        while reason is None:
            level, evidence, moved, tally = next(rounds)
            size = min(tally.inside, tally.outside) * math.prod(level.factors)
            largest, self._largest = max(largest, size), max(self._largest, size)
            fingerprints.append((fingerprints[-1] + tally.fingerprint) % 2**32)
            if self.log.record(level.in_pixels(tally), picture.frame, moved, evidence):
                reason = "callback"
            elif self._is_lost(size, largest * stage.refines):
                moved, reason = start if stage.refines else mask, "no object"
            elif tally.is_at_rest(stage.tolerance):
                reason = "rested"
            elif fingerprints[-1] in fingerprints[:-1]:
                reason = "cycle"
            elif self.log.is_full or len(fingerprints) > stage.rounds:
                reason = "max_iter"
            mask = moved
        thickness = stage.cell * min(tally.inside + tally.held, tally.outside) / max(tally.boundary, 1)
        return Candidate(
            mask, reason, self.energy, evidence, thickness, stage.refines, self.settings.connected
        )

    def _is_lost(self, size: float, refined: float) -> bool:
        limits = self.limits
        return limits is not None and size <= max(
            limits.on_one_grid * refined, limits.overall * self._largest
        )
