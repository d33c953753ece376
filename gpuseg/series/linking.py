"""Giving each object one number through the frames, and each daughter her parent."""

from dataclasses import dataclass, replace

import numpy as np

from ..backends import select_backend
from ..backends.protocol import HostArray
from ..image.pixels import Pixels
from .footprints import Footprints
from .matching import UNMATCHED, Matching
from .motion import drift_of

PROBATION = 3
"""Daughters that are one again within so many frames were one object that was wrongly split."""
INERTIA = 0.5
"""What an object's velocity keeps of its earlier value."""


@dataclass
class Life:
    """One object, from the frame in which it first shows."""

    number: int
    born: int
    seen: int
    centre: HostArray
    parent: "Life | None" = None
    velocity: HostArray | None = None
    missed: int = 0
    """Frames since it was seen, of those that showed anything."""
    is_parent_itself: bool = False


class Linker:
    """It keeps the footprints of the objects that may yet show again, and only a `Life` of the others."""

    def __init__(self, shape: tuple[int, ...], spacing: tuple[float, ...], split: bool, gap: int) -> None:
        self.field = Pixels(select_backend("numpy"), np.zeros(shape, np.uint8), spacing, complete=True)
        self.split, self.gap = split, gap
        self.lives: list[Life] = []
        self.alive: list[Life] = []
        self.footprints = Footprints.of(self.field.labels.astype(np.int32))

    def link(self, frame: int, labels: HostArray) -> HostArray:
        """From a frame's own labels to the objects' numbers, which `final_numbers` may yet correct."""
        if not labels.any():
            return labels
        matching = whole = self._matching(frame, labels)
        if self._undo_divisions(frame, matching):
            matching = whole = self._matching(frame, labels)
        if clumps := matching.clumps():
            matching = replace(matching, labels=matching.divided(clumps))
        numbers = np.array([life.number for life in self._advance(frame, matching)], np.int32)
        if self.split or not clumps:
            return matching.found.painted(numbers, labels.shape)
        # The others of a clump go on unseen, and have their numbers back when it parts.
        eldest, (piece, clump, _) = np.full(whole.found.count, numbers.max()), matching.found.overlaps(labels)
        np.minimum.at(eldest, clump, numbers[piece])
        return whole.found.painted(eldest, labels.shape)

    def final_numbers(self, shown: HostArray) -> tuple[HostArray, HostArray]:
        """Tables from each number that `link` has `shown` to a label, and from that to its parent's."""
        same = np.arange(len(self.lives) + 1)
        for life in self.lives:
            if life.is_parent_itself and life.parent is not None:
                same[life.number] = same[life.parent.number]
        kept = np.union1d([0], same[shown])
        labels = np.where(np.isin(same, kept), np.searchsorted(kept, same), 0).astype(np.int32)
        parents = np.array([0, *(life.parent.number if life.parent else 0 for life in self.lives)])
        return labels, labels[parents[kept]]

    def _matching(self, frame: int, labels: HostArray) -> Matching:
        """Under whichever explains most: that all stood still, or kept their pace, or the stage moved too."""
        still = np.zeros((len(self.alive), labels.ndim))
        paced = [
            0 * life.centre if life.velocity is None else life.velocity * (frame - life.seen)
            for life in self.alive
        ]
        guesses = still, np.reshape(paced, still.shape)
        expected = max(
            map(self.footprints.moved, guesses), key=lambda each: np.count_nonzero(each.under(labels))
        )
        is_missing = np.array([life.missed > 0 for life in self.alive], bool)
        # A lone object that moves is no sign of the stage.
        if (~is_missing).sum() > 2:
            drift = drift_of(self.field, expected.painted(~is_missing, labels.shape), labels > 0)
            self.footprints, expected = self.footprints.moved(still + drift), expected.moved(still + drift)
            for life in self.alive:
                life.centre = life.centre + drift
        return Matching(expected, is_missing, labels, self.field.spacing)

    def _undo_divisions(self, frame: int, matching: Matching) -> bool:
        owners = np.arange(len(self.alive))
        for members in matching.clumps().values():
            sisters = [self.alive[member] for member in members]
            mother = sisters[0].parent
            if mother and all(life.parent is mother and frame - life.born <= PROBATION for life in sisters):
                for life in sisters:
                    life.is_parent_itself = True
                mother.centre, mother.seen = np.mean([life.centre for life in sisters], 0), sisters[0].seen
                owners[members], self.alive[members[0]], mother.missed = members[0], mother, 0
        kept, owners = np.unique(owners, return_inverse=True)
        if len(kept) == len(self.alive):
            return False
        self.alive = [self.alive[index] for index in kept]
        self.footprints = Footprints(self.footprints.places, owners[self.footprints.owners], len(kept))
        return True

    def _advance(self, frame: int, matching: Matching) -> list[Life]:
        """The life of each object found."""
        mothers = {
            daughter: self.alive[mother] for mother, pair in matching.divisions().items() for daughter in pair
        }
        found = []
        for index, (source, centre) in enumerate(zip(matching.sources, matching.found.centres, strict=True)):
            if source == UNMATCHED or index in mothers:
                self.lives.append(
                    life := Life(len(self.lives) + 1, frame, frame, centre.copy(), mothers.get(index))
                )
            else:
                life = self.alive[source]
                step = (centre - life.centre) / (frame - life.seen)
                life.velocity = (
                    step if life.velocity is None else INERTIA * life.velocity + (1 - INERTIA) * step
                )
                life.centre, life.seen, life.missed = centre.copy(), frame, 0
            found.append(life)

        waits = np.array([life.missed < self.gap for life in self.alive], bool)
        waits[matching.sources[matching.sources != UNMATCHED]] = False
        waiting = [life for life, is_waiting in zip(self.alive, waits, strict=True) if is_waiting]
        for life in waiting:
            life.missed += 1
        self.alive, self.footprints = found + waiting, matching.found.joined(self.footprints.only(waits))
        return found
