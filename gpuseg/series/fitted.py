"""Following an object by a recent frame's `Fit`."""

from dataclasses import replace
from typing import cast

from ..backends.protocol import Array
from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import pose
from ..models import Fit, LocalContrast
from ..models.contrast_criterion import ContrastCriterion
from ..search.answers import Answer, find_answer
from .appearances import LIFETIME, Appearance
from .exposure import Exposure, Reference
from .sightings import ALIKE, DOUBTFUL, Sighting, correlation, cropped, outlined, share_of

GROWTH, BLEACHING = 2.0, 1.25
"""A fit is worn out by a change of these factors, in the smaller side's area or in the gain."""
FAINT, OVERLOOKED = 0.25, 0.02
"""And by the coming of objects above that share of its floor, with this share of the others' area."""
SAG = 0.85
"""Of a fit's own confidence. Under it, the fit no longer suits the frames."""


class Fitted(Appearance):
    """The fit is applied with the change of exposure undone, and renewed as it wears out.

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
        self.exposure = Exposure.of_reference(picture, self.share)
        self.found = picture.frame.whole(answer.mask)

    def find(self, picture: Picture, last: Array) -> Sighting:
        matched, exposure = self.reference.match(picture, self.exposure)
        seen = Sighting.of(find_answer(pose(matched), replace(self.settings, model=self.fit)))
        share = share_of(picture, seen.mask)
        has_boundary = 0 < share < 1
        if seen.was_stopped:
            return seen
        if (not has_boundary or seen.is_noise(picture)) and self.model.find_start(pose(picture)) is None:
            return self._of_one_side(picture, seen, exposure)
        if isinstance(self.model, LocalContrast):  # Its own doubts are those of its search.
            seen = seen._replace(confidence=min(seen.confidence, self.confidence))
        suits = has_boundary and seen.confidence >= SAG * self.confidence
        if suits and not self._is_worn(matched, share, exposure):
            return self._noted(picture, seen, exposure)

        is_doubted = not suits and (not has_boundary or seen.confidence < DOUBTFUL)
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
