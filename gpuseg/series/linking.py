"""Giving each object one number through the frames."""

from dataclasses import replace

import numpy as np

from ..backends import select_backend
from ..backends.protocol import HostArray
from ..image.pixels import Pixels
from .footprints import Footprints
from .lineage import Life
from .matching import UNMATCHED, Matching
from .motion import drift_of


class Linker:
    """It keeps the footprints of the objects that may yet show again, and only a `Life` of the others."""

    def __init__(self, shape: tuple[int, ...], spacing: tuple[float, ...], split: bool, gap: int) -> None:
        self.field = Pixels(select_backend("numpy"), np.zeros(shape, np.uint8), spacing, complete=True)
        self.split, self.gap = split, gap
        self.lives: list[Life] = []
        self.alive: list[Life] = []
        self.footprints = Footprints.of(self.field.labels.astype(np.int32))

    def link(self, frame: int, labels: HostArray) -> HostArray:
        """From a frame's own labels to the numbers of lives."""
        if not labels.any():
            return labels
        matching = whole = self._rejoined(frame, self._matching(frame, labels))
        if clumps := matching.clumps():
            matching = replace(matching, labels=matching.divided(clumps))
        numbers = np.array([life.number for life in self._advance(frame, matching)], np.int32)
        if self.split or not clumps:
            return matching.found.painted(numbers, labels.shape)
        # The others of a clump go on unseen, and have their numbers back when it parts.
        eldest, (piece, clump, _) = np.full(whole.found.count, numbers.max()), matching.found.overlaps(labels)
        np.minimum.at(eldest, clump, numbers[piece])
        return whole.found.painted(eldest, labels.shape)

    def _matching(self, frame: int, labels: HostArray) -> Matching:
        """Under what explains most: that all stood still or kept their pace, and that the stage moved."""
        still = np.zeros((len(self.alive), labels.ndim))
        paced = np.reshape([life.step_to(frame) for life in self.alive], still.shape)
        guesses = self.footprints, self.footprints.moved(paced)
        expected = max(guesses, key=lambda guess: np.count_nonzero(guess.under(labels)))
        is_missing = np.array([life.missed > 0 for life in self.alive], bool)
        if (~is_missing).sum() > 1:  # A lone object that moves is no sign of the stage.
            drift = drift_of(self.field, expected.painted(~is_missing, labels.shape), labels > 0)
            self.footprints, expected = self.footprints.moved(still + drift), expected.moved(still + drift)
            for life in self.alive:
                life.centre = life.centre + drift
        return Matching(expected, is_missing, labels, self.field.spacing)

    def _rejoined(self, frame: int, matching: Matching) -> Matching:
        """With the pieces of an object that are one again taken for the eldest of them."""
        owners = np.arange(len(self.alive))
        eldest: dict[tuple[int, Life], int] = {}
        for member, holder in sorted(
            zip(*matching.held, strict=True), key=lambda pair: self.alive[pair[0]].number
        ):
            owners[member] = eldest.setdefault((holder, self.alive[member].stem(frame)), member)
        kept, merged = np.unique(owners, return_inverse=True)
        if len(kept) == len(owners):
            return matching
        for member in np.flatnonzero(owners != np.arange(len(owners))):
            piece, whole = self.alive[member], self.alive[owners[member]]
            whole.centre = np.average([whole.centre, piece.centre], 0, [whole.size, piece.size])
            piece.joined, whole.size, whole.missed = (
                whole,
                whole.size + piece.size,
                min(whole.missed, piece.missed),
            )
        self.alive, self.footprints = [self.alive[index] for index in kept], self.footprints.merged(merged)
        is_missing = np.array([life.missed > 0 for life in self.alive])
        return replace(matching, expected=matching.expected.merged(merged), is_missing=is_missing)

    def _advance(self, frame: int, matching: Matching) -> list[Life]:
        """The life of each object found."""
        centres, sizes, sources, origins = (
            matching.found.centres,
            matching.found.sizes,
            matching.sources,
            matching.origins(),
        )
        found = []
        for index, source in enumerate(sources):
            if source == UNMATCHED:
                origin = self.alive[origins[index]] if index in origins else None
                self.lives.append(
                    Life.begun(len(self.lives) + 1, frame, centres[index].copy(), sizes[index], origin)
                )
            found.append(self.lives[-1] if source == UNMATCHED else self.alive[source])
        for index in np.flatnonzero(sources != UNMATCHED).tolist():
            found[index].see(frame, centres[index].copy(), sizes[index])

        waits = np.array([life.seen < frame and life.missed < self.gap for life in self.alive], bool)
        waiting = [life for life, is_waiting in zip(self.alive, waits, strict=True) if is_waiting]
        for life in waiting:
            life.missed += 1
        self.alive, self.footprints = found + waiting, matching.found.joined(self.footprints.only(waits))
        return found
