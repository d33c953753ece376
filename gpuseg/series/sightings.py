"""What one frame shows."""

from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import Array
from ..engine.progress import Iteration, Reason
from ..image.picture import Picture
from ..image.problem import Problem, pose
from ..search.answers import Answer
from ..search.confidence import DOUBTFUL, confidence_in_nothing

ALIKE = 0.5
"""The correlation of two masks that show the same thing."""


class Sighting(NamedTuple):
    mask: Array
    reason: Reason
    confidence: float
    history: tuple[Iteration, ...] = ()
    is_routine: bool = False
    """Whether the frame is much like those before."""

    @classmethod
    def of(cls, answer: Answer) -> Self:
        reason = answer.reason if answer.mask.any() else "no object"
        return cls(answer.mask, reason, answer.confidence, answer.history)

    def emptied(self, picture: Picture) -> Self:
        nothing = picture.backend.xp.zeros(picture.shape, bool)
        return self._replace(mask=nothing, reason="no object", confidence=confidence_in_nothing(picture))

    def is_noise(self, picture: Picture) -> bool:
        """Whether it is doubtful, in a picture that is alike all over."""
        return self.confidence < DOUBTFUL <= confidence_in_nothing(picture) and not self.was_stopped

    @property
    def was_stopped(self) -> bool:
        return self.reason == "callback"


def cropped(picture: Picture, mask: Array) -> Array:
    """What counts in a picture of a mask of the whole frame."""
    return picture.backend.xp.ascontiguousarray(mask[picture.frame.window] & picture.counted)


def outlined(picture: Picture, mask: Array) -> Problem:
    """With a mask of the picture's own window as ``init``."""
    return pose(picture, init=picture.frame.whole(mask))


def share_of(picture: Picture, mask: Array) -> float:
    """Of the pixels that count."""
    inside, outside = _moments(picture, mask, mask)[:, 0, 0]
    return float(inside / (inside + outside))


def correlation(picture: Picture, first: Array, second: Array) -> float:
    """Of two masks. 0 if either is empty or full."""
    moments = _moments(picture, first, second)
    both, of_first = moments[0, 0, 1], moments[:, 0, 1].sum()
    of_second, count = moments[0, 0, 0], moments[:, 0, 0].sum()
    spread = np.sqrt(of_first * (count - of_first) * of_second * (count - of_second))
    return float((count * both - of_first * of_second) / max(spread, 1))


def _moments(picture: Picture, values: Array, mask: Array) -> Array:
    backend = picture.backend
    return backend.to_host(backend.moments(values.astype("float32")[None], mask, picture.labels))
