"""Lives and divisions. Whether a piece that broke off is a daughter shows only in later frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..backends.protocol import HostArray

PROBATION = 4
"""Pieces that are one again within so many frames were one all along."""
LEAST_DAUGHTER = 0.25
"""Of the mother's size, sooner or later."""
INERTIA = 0.5
"""What an object's velocity keeps of its earlier value."""


@dataclass(eq=False)
class Life:
    """One object as it is followed. At a division it goes on in one daughter, and the other is new."""

    number: int
    born: int
    seen: int
    centre: HostArray
    size: int
    origin: "Life | None" = None
    """What it broke off from."""
    size_to_reach: float = 0.0
    """To count as a daughter. It falls to zero when that is done."""
    joined: "Life | None" = None
    """What it proved to be a piece of."""
    velocity: HostArray | None = None
    missed: int = 0
    """Frames since it was seen, of those that showed anything."""

    @classmethod
    def begun(cls, number: int, frame: int, centre: HostArray, size: int, origin: "Life | None") -> Self:
        needed = LEAST_DAUGHTER * origin.size if origin else 0.0
        return cls(number, frame, frame, centre, size, origin, needed * (size < needed))

    def see(self, frame: int, centre: HostArray, size: int) -> None:
        step = (centre - self.centre) / (frame - self.seen)
        self.velocity = step if self.velocity is None else INERTIA * self.velocity + (1 - INERTIA) * step
        self.centre, self.size, self.seen, self.missed = centre, size, frame, 0
        self.size_to_reach *= size < self.size_to_reach

    def step_to(self, frame: int) -> HostArray:
        """If it keeps its pace."""
        return 0 * self.centre if self.velocity is None else self.velocity * (frame - self.seen)

    @property
    def whole(self) -> "Life":
        return self.joined.whole if self.joined else self

    def stem(self, frame: int) -> "Life":
        """The object of which it may still prove a piece, or else itself."""
        is_tentative = frame - self.born <= PROBATION or self.size_to_reach > 0
        return self.origin.whole.stem(frame) if self.origin and is_tentative else self


class Lineage:
    """Labels in the order of their appearance. A division ends one, and begins one for each daughter."""

    def __init__(self, lives: Sequence[Life]) -> None:
        self._wholes = np.array([0, *(life.whole.number for life in lives)])
        self._daughters: dict[int, dict[int, list[int]]] = {}
        for life in lives:
            if life.origin and not life.joined and not life.size_to_reach:
                of_frame = self._daughters.setdefault(life.born, {})
                of_frame.setdefault(life.origin.whole.number, []).append(life.number)
        self.parents = [0]
        """For each label so far."""

    def relabel(self, frames: Iterator[HostArray]) -> Iterator[HostArray]:
        """From each frame's numbers of lives to its labels."""
        labels, parents = np.zeros((2, len(self._wholes)), np.int32)
        for frame, numbers in enumerate(frames):
            for mother, others in self._daughters.get(frame, {}).items():
                parents[[mother, *others]], labels[mother] = labels[mother] or parents[mother], 0
            present = np.unique(self._wholes[numbers[numbers > 0]])
            new = present[labels[present] == 0]
            labels[new] = len(self.parents) + np.arange(len(new))
            self.parents.extend(parents[new].tolist())
            yield labels[self._wholes][numbers]
