"""Following an object by a recent frame's `Fit`."""

import math
from dataclasses import replace
from typing import cast

from ..backends.protocol import Array
from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import pose
from ..models import Fit, LocalContrast
from ..models.contrast_criterion import ContrastCriterion
from ..models.energy import written_out
from ..search.answers import Answer, find_answer
from ..search.confidence import DOUBTFUL
from ..statistics.moments import mean_difference
from .appearances import LIFETIME, Appearance
from .exposure import Exposure, Reference
from .sightings import ALIKE, Sighting, correlation, cropped, outlined, share_of

RARE = 0.01
"""A share that a frame's sorted values only just show."""
GROWTH, BLEACHING = 4.0, 1.4
"""A fit is worn out by a change of these factors, in the smaller side's area or in the gain."""
FAINT, OVERLOOKED = 0.25, 0.02
"""And by the coming of objects above that share of its floor, with this share of the others' area."""
FAINT_CHECKS = 3
"""Those are looked for once in so many frames."""
SAG = 0.85
"""Of a fit's own confidence and pull. Under it, the fit no longer suits the frames."""


class Fitted(Appearance):
    """The fit is applied with the change of exposure undone, and renewed as it wears out.

    Only a criterion that stands still can say that the object has gone: one that is refitted to an empty
    frame finds something else in it.
    """

    def __init__(self, answer: Answer, settings: Settings) -> None:
        super().__init__(answer.model, settings)
        self._adopt(answer)
        if settings.connected and not self._drafts_well:
            self.age = LIFETIME  # Its ground's statistics include whatever else looks like the object.

    def _adopt(self, answer: Answer) -> None:
        picture = answer.problem.picture
        self.fit, self.reference = cast(Fit, answer.frozen()), Reference.of(picture, answer.mask)
        self.faint, self.gap = self._too_faint(picture), self._gap(picture, answer.mask) or math.inf
        self.confidence, self.age, self.exposure = answer.confidence, 0, self.reference.exposure
        self.found = picture.frame.whole(answer.mask)

    def find(self, picture: Picture, last: Array) -> Sighting:
        matched, exposure = self.reference.match(picture, self.exposure)
        is_worn = self._is_worn(matched, exposure)
        if is_worn:
            start = self._start(matched) if self._drafts_well else cropped(picture, self.found)
            if renewed := self._renewed(picture, start):
                return renewed

        seen, suits = self._applied(matched)
        if seen.was_stopped:
            return seen
        share = share_of(picture, seen.mask)
        has_boundary, has_ground = 0 < share < 1, 0 < share < 1 - RARE
        if not (has_ground and suits):
            if (not has_ground or seen.is_noise(picture)) and self.model.find_start(pose(picture)) is None:
                return self._of_one_side(picture, seen, exposure)
            is_doubted = not has_boundary or seen.confidence < DOUBTFUL
            start = cropped(picture, self.found) if is_doubted else seen.mask
            if renewed := self._renewed(picture, start, seen.mask):
                return renewed._replace(history=seen.history + renewed.history)
            if is_doubted:
                return seen if has_boundary else self._of_one_side(picture, seen, exposure)
        self.age, self.exposure, self.found = self.age + 1, exposure, picture.frame.whole(seen.mask)
        return seen._replace(is_routine=suits and not is_worn)

    @property
    def _drafts_well(self) -> bool:
        return isinstance(self.fit.opening or self.fit.criterion, ContrastCriterion)

    def _start(self, matched: Picture) -> Array:
        """The last mask and, for what is new, the fit's draft. Contrast's is good enough by itself."""
        draft = self.fit.find_start(pose(matched))
        if self._drafts_well or self.settings.solver.is_local:
            return draft
        return draft | cropped(matched, self.found)

    def _applied(self, matched: Picture) -> tuple[Sighting, bool]:
        """What the fit shows, and whether it does so about as clearly as on its own frame."""
        problem, start = pose(matched), self._start(matched)
        energy = self.fit.energy(problem, start)
        answer = self.descend(self.fit, problem, energy, start, starts_near=not energy.refits)
        seen = Sighting.of(answer)
        if isinstance(self.model, LocalContrast) and seen.reason != "no object":  # Its search's doubts last.
            seen = seen._replace(confidence=min(seen.confidence, self.confidence))
        is_sure = seen.confidence >= SAG * max(self.confidence, DOUBTFUL)
        return seen, is_sure or SAG < self._gap(matched, seen.mask) / self.gap < 1 / SAG

    def _gap(self, picture: Picture, mask: Array) -> float:
        """How much harder the fit pulls inside a mask than outside. It is steadier than a faint edge."""
        backend, force = picture.backend, written_out(self.fit.criterion.evidence(picture, mask).force)
        return -float(mean_difference(backend.to_host(backend.moments(force[None], mask, picture.labels)))[0])

    def _is_worn(self, matched: Picture, exposure: Exposure) -> bool:
        then, now = (
            min(share, 1 - share) + RARE for share in (self.reference.exposure.share, exposure.share)
        )
        return (
            self.age >= LIFETIME
            or not (1 / GROWTH < now / then < GROWTH and 1 / BLEACHING < exposure.gain < BLEACHING)
            or (
                self.age % FAINT_CHECKS == 1 and self._too_faint(matched) > 2 * self.faint + OVERLOOKED * then
            )
        )

    def _too_faint(self, picture: Picture) -> float:
        """The share of a picture that only the fit's floor keeps from being object."""
        criterion = self.fit.criterion
        if not isinstance(criterion, ContrastCriterion):
            return 0.0
        lower = replace(criterion, floor=FAINT * criterion.floor)
        return share_of(picture, lower.start(picture, 1) ^ criterion.start(picture, 1))

    def _renewed(self, picture: Picture, start: Array, *others: Array) -> Sighting | None:
        """The model fitted anew on the side of `start`, unless it strays from the masks or is unsure."""
        if not 0 < share_of(picture, start) < 1:
            return None
        answer = find_answer(outlined(picture, start), self.settings)
        seen = Sighting.of(answer)
        if seen.was_stopped:
            return seen
        known = start, cropped(picture, self.found), *others
        if not any(correlation(picture, answer.mask, mask) > ALIKE for mask in known):
            return None
        if answer.confidence < DOUBTFUL < SAG * self.confidence:
            return None
        self._adopt(answer)
        return seen

    def _of_one_side(self, picture: Picture, seen: Sighting, exposure: Exposure) -> Sighting:
        """A frame is all object if it looks so in the same light, and the object had most of the field."""
        seen = seen.emptied(picture)
        if exposure.is_like(self.exposure) and min(exposure.share, self.exposure.share) > 0.5:
            self.exposure = exposure
            return seen._replace(mask=picture.counted, reason="rested")
        return seen
