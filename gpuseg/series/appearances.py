"""What the object looks like: the statistics that one frame hands to the next."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import cast

import numpy as np

from ..backends.protocol import Array
from ..engine.descent import Descent
from ..engine.progress import Log
from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import Problem, pose
from ..models import Fit, Guided, Model
from ..models.contrast_criterion import ContrastCriterion
from ..models.custom import Custom
from ..models.energy import Energy, Statistics
from ..search.answers import Answer, find_answer
from ..search.confidence import confidence_in_nothing
from .exposure import Exposure, Reference
from .sightings import ALIKE, DOUBTFUL, Sighting, correlation, cropped, share_of

LIFETIME = 8
"""The most frames with an object that one fit serves."""
GROWTH, BLEACHING = 2.0, 1.25
"""Nor does it outlive a change by these factors, in the smaller side's area or in the gain."""
FAINT, OVERLOOKED = 0.25, 0.02
"""Nor the coming of objects above that share of its floor, with this share of the others' area."""
SAG = 0.85
"""Of a fit's own confidence. Under it, the fit no longer suits the frames."""
OUTLINE_TRUST = 0.3
"""Of the pull of an outline that was drawn on the frame itself. The object has moved since."""
MEMORY = 0.7
"""What the histograms of earlier frames keep of their weight with each new one."""


class Appearance(ABC):
    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.settings = model, replace(settings, model=model, connected=False)

    @abstractmethod
    def find(self, picture: Picture, last: Array) -> Sighting:
        """All that looks like the object, whose `last` mask is given."""

    def learn(self, picture: Picture, mask: Array) -> None:  # noqa: B027
        """Take note of which part of that was the object."""


def appearance_in(answer: Answer, settings: Settings) -> Appearance:
    """From a frame that has both sides."""
    if isinstance(answer.model, Fit):
        return Given(answer.model, settings)
    if isinstance(answer.model, Custom):
        return UsersOwn(answer.model, settings)
    return (Outlined if isinstance(answer.model, Guided) else Fitted)(answer, settings)


class Given(Appearance):
    """The caller's `Fit`, which is never refitted."""

    def find(self, picture: Picture, last: Array) -> Sighting:
        return Sighting.of(find_answer(pose(picture), self.settings))


class UsersOwn(Appearance):
    """It fits itself to a mask, so the last one is all that can be handed on."""

    def find(self, picture: Picture, last: Array) -> Sighting:
        problem = outlined(picture, last) if 0 < share_of(picture, last) < 1 else pose(picture)
        return Sighting.of(find_answer(problem, self.settings))


class Fitted(Appearance):
    """A recent frame's `Fit`, applied with the change of exposure undone, and renewed as it wears out.

    Only a criterion that stands still can say that the object has gone: one that is refitted to an empty
    frame finds something else in it.
    """

    def __init__(self, answer: Answer, settings: Settings) -> None:
        super().__init__(answer.model, settings)
        self._adopt(answer)

    def _adopt(self, answer: Answer) -> None:
        picture = answer.problem.picture
        self.fit, self.reference = cast(Fit, answer.frozen()), Reference.of(picture, answer.mask)
        self.faint = self._too_faint(picture)
        self.confidence, self.age, self.share = answer.confidence, 0, share_of(picture, answer.mask)
        self.exposure = Exposure(1.0, np.zeros(len(picture.image)), self.share)
        self.found = picture.frame.whole(answer.mask)

    def find(self, picture: Picture, last: Array) -> Sighting:
        matched, exposure = self.reference.match(picture, self.exposure)
        seen = Sighting.of(find_answer(pose(matched), replace(self.settings, model=self.fit)))
        share = share_of(picture, seen.mask)
        has_boundary = 0 < share < 1
        if seen.was_stopped:
            return seen
        if has_boundary:
            seen = seen._replace(confidence=min(seen.confidence, self.confidence))
        suits = has_boundary and seen.confidence >= SAG * self.confidence
        if suits and not self._is_worn(matched, share, exposure):
            return self._noted(picture, seen, exposure)

        is_doubted = not suits and (not has_boundary or seen.confidence < DOUBTFUL)
        if is_doubted and self.model.find_start(pose(picture)) is None:
            return self._of_one_side(picture, seen, exposure)
        start = cropped(picture, self.found) if is_doubted else seen.mask
        if renewed := self._renewed(picture, start, seen if has_boundary else None):
            return renewed._replace(history=seen.history + renewed.history)
        if not has_boundary:
            return self._of_one_side(picture, seen, exposure)
        return seen if is_doubted else self._noted(picture, seen, exposure)

    def _is_worn(self, matched: Picture, share: float, exposure: Exposure) -> bool:
        growth = min(share, 1 - share) / min(self.share, 1 - self.share)
        return (
            self.age >= LIFETIME
            or not (1 / GROWTH < growth < GROWTH and 1 / BLEACHING < exposure.gain < BLEACHING)
            or self._too_faint(matched) > GROWTH * self.faint + OVERLOOKED * min(share, 1 - share)
        )

    def _too_faint(self, picture: Picture) -> float:
        """The share of a picture that only the fit's floor keeps from being object."""
        criterion = self.fit.criterion
        if not isinstance(criterion, ContrastCriterion):
            return 0.0
        lower = replace(criterion, floor=FAINT * criterion.floor)
        return share_of(picture, lower.start(picture, 1) ^ criterion.start(picture, 1))

    def _noted(self, picture: Picture, seen: Sighting, exposure: Exposure) -> Sighting:
        self.age, self.exposure, self.found = self.age + 1, exposure, picture.frame.whole(seen.mask)
        return seen

    def _renewed(self, picture: Picture, start: Array, seen: Sighting | None) -> Sighting | None:
        """The model fitted anew on the side of `start`, unless it strays elsewhere or is less sure."""
        if not 0 < share_of(picture, start) < 1:
            return None
        answer = find_answer(outlined(picture, start), self.settings)
        known = [start] if seen is None else [start, seen.mask]
        if max(correlation(picture, answer.mask, mask) for mask in known) < ALIKE:
            return None
        if answer.confidence < SAG * (seen.confidence if seen else min(self.confidence, DOUBTFUL)):
            return None
        self._adopt(answer)
        return Sighting.of(answer)

    def _of_one_side(self, picture: Picture, seen: Sighting, exposure: Exposure) -> Sighting:
        """A frame is all object if it looks so, and the object had most of the field already."""
        seen = seen.emptied(picture)
        if min(exposure.share, self.exposure.share) > 0.5:
            return seen._replace(mask=picture.counted, reason="rested")
        return seen


class Outlined(Appearance):
    """For `Guided`: the histograms of the frames so far, and a pull toward the last mask."""

    model: Guided

    def __init__(self, answer: Answer, settings: Settings) -> None:
        super().__init__(answer.model, settings)
        assert answer.winner is not None
        self._adopt(answer.problem.picture, answer.mask, answer.winner.energy)

    def _adopt(self, picture: Picture, mask: Array, energy: Energy) -> None:
        assert isinstance(energy.source, Statistics)
        self.statistics, self.summary = energy.source, energy.source.summarise(picture, mask).copy()
        self.reference, self.age = Reference.of(picture, mask), 0
        self.exposure = Exposure(1.0, np.zeros(len(picture.image)), share_of(picture, mask))

    def find(self, picture: Picture, last: Array) -> Sighting:
        self.matched = self.reference.match(picture, self.exposure)
        if not 0 < share_of(picture, last) < 1:
            return Sighting(last, "no object", 0.0).emptied(picture)
        problem = outlined(self.matched[0], last)
        energy = self.model.energy_from(self.statistics.fit(picture.backend, self.summary), problem)
        log = Log(self.settings.max_iter, [*filter(None, [self.settings.callback])])
        winner = Descent(problem, loosened(energy), self.settings, log, None).run(problem.hints.init)
        seen = Sighting.of(Answer(problem, self.model, winner, tuple(log.history)))
        is_noise = seen.confidence < DOUBTFUL <= confidence_in_nothing(picture)
        return seen.emptied(picture) if is_noise else seen

    def learn(self, picture: Picture, mask: Array) -> None:
        if not 0 < share_of(picture, mask) < 1:
            return
        if self.age >= LIFETIME:
            self._adopt(picture, mask, self.model.energy(outlined(picture, mask), mask))
            return
        matched, self.exposure = self.matched
        self.summary = (MEMORY * self.summary).astype("int64") + self.statistics.summarise(matched, mask)
        self.age += 1


def outlined(picture: Picture, mask: Array) -> Problem:
    """With a mask of the picture's own window as ``init``."""
    return pose(picture, init=picture.frame.whole(mask))


def loosened(energy: Energy, bias: float = 0.0) -> Energy:
    """With less trust in its outline, and a `bias` in nats against the object."""
    assert energy.prior is not None
    return replace(energy, prior=OUTLINE_TRUST * energy.prior + bias)
