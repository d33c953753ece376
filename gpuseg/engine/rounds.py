"""The outer iterations that a descent asks for. On a GPU they are queued before it is known that it will."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..backends.protocol import Array, Tally
from ..caching import lazy
from ..image.problem import Problem
from ..models.energy import Energy, Evidence
from ..solvers.protocol import Stage
from .levels import Level
from .settings import Settings


class Round(NamedTuple):
    level: Level
    evidence: Evidence
    moved: Array
    tally: Tally
    """Until it has been read, the backend's array."""

    def with_tally(self, tally: Tally) -> "Round":
        """Equal masks become one, by which the next stage is known to have had the right start."""
        moved = self.level.mask if tally.is_at_rest(self.level.stage.tolerance) else self.moved
        return self._replace(moved=moved, tally=tally)


@dataclass
class Rounds:
    """With `foresight`, all stages' likely rounds are queued, and their tallies read in one download.

    The backend makes the test for rest itself, after which a stage's rounds change nothing, so the next stage
    can set out from its last. If that proves wrong, what followed is dropped. The results are the same.
    """

    problem: Problem
    energy: Energy
    settings: Settings
    foresight: int
    """How many times the likely rounds are queued. With 0, one round is taken at a time."""
    later: list[list[Round]] = field(default_factory=list)
    """The rounds of the stages that are yet to be asked for."""

    def of_first(self, stages: Sequence[Stage], start: Array) -> Iterator[Round]:
        """Without end. The other `stages` are those that are likely to follow."""
        guessed = self.later[0][0].level if self.later else None
        if guessed is None or guessed.stage != stages[0] or guessed.start is not start:
            self.later = self._read(self.queue(stages if self.foresight else stages[:1], start))
        rounds = self.later.pop(0)
        while True:
            yield from rounds
            self.later = []
            (rounds,) = self._read([self._queue_on(rounds[0].level)])

    def queue(self, stages: Sequence[Stage], start: Array) -> list[list[Round]]:
        """Each stage's rounds, with their tallies unread."""
        queued = []
        for stage in stages:
            queued.append(self._queue_on(Level(self.problem, self.energy, stage, self.settings, start)))
            start = queued[-1][-1].moved
        return queued

    def _queue_on(self, level: Level) -> list[Round]:
        rounds = []
        for _ in range(self.foresight * level.stage.likely_rounds or 1):
            evidence = self._evidence(level.mask) if self.energy.refits else self._fixed_evidence
            tally = level.advance(evidence)
            rounds.append(Round(level, evidence, level.mask, tally))
        return rounds

    def _read(self, queued: list[list[Round]]) -> list[list[Round]]:
        """This waits for the device once."""
        backend, arrays = self.problem.backend, [each.tally for rounds in queued for each in rounds]
        joined = backend.to_host(backend.xp.concatenate(arrays) if arrays[1:] else arrays[0])
        tallies = map(Tally._make, joined.reshape(len(arrays), -1).tolist())
        return [[each.with_tally(next(tallies)) for each in rounds] for rounds in queued]

    def _evidence(self, mask: Array) -> Evidence:
        picture = self.problem.picture
        return self.energy.criterion(picture, mask).evidence(picture, mask)

    @lazy
    def _fixed_evidence(self) -> Evidence:
        return self._evidence(None)
