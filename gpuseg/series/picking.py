"""Keeping to the hinted object among others that look like it."""

import math
from dataclasses import dataclass
from typing import Self

from ..backends.protocol import Array, Backend
from ..image.hints import Window
from ..image.picture import Picture
from ..statistics.measures import measure_figure
from .motion import DRIFT_GAIN, around, drift_of, moved_onto, reach_of, shifted
from .sightings import cropped

REMNANT = 0.05
"""Of the object. If no more is left, it has gone, and a speck lies in its place."""
LEAST_VIEW = 1 << 16
"""In pixels. A smaller view costs hardly less, and may show too few objects to tell their kind."""


@dataclass(frozen=True, eq=False)
class Pick:
    """Masks of the whole frame in which the object was last seen."""

    mask: Array
    rivals: Array
    """What looked like the object and was not."""

    @classmethod
    def of(cls, picture: Picture, mask: Array, found: Array) -> Self:
        """Rivals are about as thick as the object, which may swallow a speck or lose a thin part."""
        backend, labels, others = picture.backend, picture.labels, found & ~mask
        factors = picture.factors(measure_figure(picture, mask).thickness)
        cores = backend.expand(backend.pool(others, labels, factors) > 0.99, labels, factors)
        return cls(picture.frame.whole(mask), picture.frame.whole(backend.keep_touched(others, cores)))

    def among(self, picture: Picture, found: Array) -> Array:
        """The part of `found` that continues the object."""
        backend, xp = picture.backend, picture.backend.xp
        mask, rivals = cropped(picture, self.mask), cropped(picture, self.rivals)
        if rivals.any():
            drift = drift_of(picture, mask | rivals, found)
            mask, rivals = shifted(mask, drift, xp), shifted(rivals, drift, xp)
        kept = backend.keep_touched(found, moved_onto(picture, mask, found & ~rivals, DRIFT_GAIN))
        if (kept & rivals).any():
            # Where the two have met, each pixel goes to the one in which it lay deeper.
            mask = moved_onto(picture, mask, found & ~rivals)
            own, theirs = (backend.signed_distance(each, picture.spacing) for each in (mask, rivals))
            kept = backend.keep_touched(kept & (own < theirs), mask & ~rivals)
        return kept if int(kept.sum()) > REMNANT * int(mask.sum()) else xp.zeros_like(kept)


def room_to_move(backend: Backend, mask: Array, spacing: tuple[float, ...]) -> Window:
    """A box around a mask that the next frame's object will lie in."""
    least = (LEAST_VIEW * math.prod(spacing)) ** (1 / len(spacing)) / 2
    return around(backend, mask, max(reach_of(int(mask.sum()), spacing), least), spacing)
