"""The one loop: statistics, force and solver step, from coarse to fine, until the boundary rests."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..backends.protocol import Array
from ..image.problem import Problem
from ..models.energy import Energy, Evidence
from ..solvers.protocol import Stage, Task
from .levels import Level
from .progress import Log, Reason
from .settings import Settings

FEWEST_CELLS = 8
"""A coarse grid is skipped if its mean side is shorter."""


class Limits(NamedTuple):
    """When a side counts as lost, by the share of its greatest size that is left."""

    on_one_grid: float
    """While it is being refined."""
    overall: float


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

    def run(self, start: Array, starts_near: bool = False) -> Candidate:
        energy, found = self.energy, Candidate(start, "rested", self.energy)
        cells = [price.cell for price in energy.prices]
        is_found = True
        for stage in self.settings.solver.plan(
            Task(cells, self.settings.smoothness, starts_near, energy.refits, bool(energy.edges))
        ):
            if self.log.is_full:
                return found._replace(reason="max_iter")
            if stage.cell > 1 and self.problem.mean_side < FEWEST_CELLS * stage.cell:
                is_found = False
                continue
            was_refining = found.was_refining
            found = self._settle(stage._replace(refines=stage.refines and is_found), found.mask)
            if found.reason == "callback":
                break
            is_found = found.reason != "no object"
            found = found._replace(was_refining=not is_found and (found.was_refining or was_refining))
        return found

    def _settle(self, stage: Stage, start: Array) -> Candidate:
        """Iterate on one grid."""
        picture, level = self.problem.picture, Level(self.problem, self.energy, stage, self.settings, start)
        mask, fingerprints, largest = start, [0.0], 0.0
        reason: Reason | None = None
        while reason is None:
            evidence = self.energy.criterion(picture, mask).evidence(picture, mask)
            moved, tally = level.advance(evidence, mask)
            size = min(tally.inside, tally.outside) * math.prod(level.factors)
            largest, self._largest = max(largest, size), max(self._largest, size)
            fingerprints.append((fingerprints[-1] + tally.fingerprint) % 2**32)
            if self.log.record(level.in_pixels(tally), picture.frame, moved, evidence):
                reason = "callback"
            elif self._is_lost(size, largest * stage.refines):
                moved, reason = start if stage.refines else mask, "no object"
            elif tally.changed <= stage.tolerance * tally.boundary:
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
