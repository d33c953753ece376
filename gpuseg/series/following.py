"""From one frame to the next: search the first that shows an object, and follow what it showed."""

from dataclasses import replace

from ..engine.settings import Settings
from ..image.arrays import upload
from ..image.hints import Window, working_window
from ..image.inputs import Inputs
from ..image.loading import load, spacing_ratios
from ..image.problem import Problem
from ..models import Fit, Guided
from ..models.custom import Custom
from ..results.source import Source
from ..search.answers import Answer
from ..search.confidence import DOUBTFUL
from ..search.fields import SURE
from .appearances import Appearance, Given, UsersOwn
from .fitted import Fitted
from .guided import Outlined
from .opening import first_answer, revised
from .picking import Pick, room_to_move
from .sightings import ALIKE, Sighting, correlation, cropped, share_of


class Follower:
    """All that a series remembers. It does not grow."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.backend, self.model = settings, settings.backend, settings.model
        self.appearance: Appearance | None = None
        self.pick: Pick | None = None
        self.is_provisional = False
        """Whether a later frame may yet show what the series is about."""
        self.side_confidence = 1.0
        """The side is chosen once, so a doubt about it lasts."""

    def advance(self, inputs: Inputs) -> tuple[Sighting, Window]:
        """What a frame shows, with a mask of the whole frame, and the window that was looked at."""
        if self.appearance is not None:
            inputs = self._without_hints(inputs)
        if (problem := self._load(inputs)) is None:
            window = working_window(self.backend, inputs.shape, inputs.box, inputs.roi)
            return Sighting(self.backend.xp.zeros(inputs.shape, bool), "no object", 1.0), window
        with problem.picture:
            seen = self._open(problem, inputs) if self.appearance is None else self._follow(problem, inputs)
        if seen.reason != "no object":
            seen = seen._replace(confidence=min(seen.confidence, self.side_confidence))
        frame = problem.picture.frame
        return seen._replace(mask=frame.whole(seen.mask)), frame.window

    def _open(self, problem: Problem, inputs: Inputs) -> Sighting:
        answer, picture = first_answer(problem, self.settings), problem.picture
        seen, is_hinted = Sighting.of(answer), problem.hints.locate_object
        if answer.winner is None or (is_hinted and seen.is_noise(picture)):
            return seen.emptied(picture)
        if not 0 < share_of(picture, answer.mask) < 1:
            return seen
        self.is_provisional = answer.confidence < DOUBTFUL and not (is_hinted or isinstance(self.model, Fit))
        return self._adopt(answer, inputs)

    def _adopt(self, answer: Answer, inputs: Inputs) -> Sighting:
        picture, self.side_confidence = answer.problem.picture, answer.side_confidence
        self.last = picture.frame.whole(answer.mask)
        picks = isinstance(answer.model, Guided) or inputs.box is not None or self.settings.connected
        if inputs.box is not None and (wider := self._load(self._without_hints(inputs))):
            picture = wider.picture
        answer, basis = revised(answer, picture, self.settings)
        self.model, self.appearance = basis.model, _appearance_in(basis, self.settings)
        self.last = answer.problem.picture.frame.whole(answer.mask)
        if picks:
            # On a copy, and unobserved, since this look for rivals is no part of the frame's answer.
            trial = _appearance_in(basis, replace(self.settings, callback=None))
            mask = cropped(picture, self.last)
            self.pick = Pick.of(picture, mask, trial.find(picture, mask).mask)
        return Sighting.of(answer)._replace(confidence=basis.confidence)

    def _follow(self, problem: Problem, inputs: Inputs) -> Sighting:
        assert self.appearance is not None
        picture = problem.picture
        seen = self.appearance.find(picture, cropped(picture, self.last))
        may_differ = self.is_provisional and not seen.is_routine
        if may_differ and (answer := first_answer(problem, self.settings)).confidence > SURE:
            self.is_provisional = not 0 < share_of(picture, answer.mask) < 1
            if not self.is_provisional and abs(correlation(picture, answer.mask, seen.mask)) < ALIKE:
                return self._adopt(answer, inputs)
        mask = seen.mask if self.pick is None else self.pick.among(picture, seen.mask)
        if not mask.any():
            return seen._replace(mask=mask, reason="no object")
        if (picture.counted & ~mask).any():
            self.appearance.learn(picture, mask)
            self.last, self.pick = picture.frame.whole(mask), self.pick and Pick.of(picture, mask, seen.mask)
        return seen._replace(mask=mask)

    def _without_hints(self, inputs: Inputs) -> Inputs:
        """They spoke of the first frame. A box moves with its object."""
        box = inputs.box and room_to_move(
            self.backend, self.last, spacing_ratios(inputs.spacing, inputs.shape)
        )
        return replace(inputs, init=None, seeds=None, box=box)

    def _load(self, inputs: Inputs) -> Problem | None:
        """None for a blank frame."""
        try:
            problem = load(inputs, self.backend, self.settings.intensities)
        except ValueError:
            if self._has_pixels(inputs):
                raise
            return None
        picture = problem.picture
        if not isinstance(self.model, Fit):
            return None if picture.is_constant else problem
        low, high = self.backend.to_host(self.backend.supported_extremes(picture.raw, picture.labels)).T
        return None if (low == high).all() else problem

    def _has_pixels(self, inputs: Inputs) -> bool:
        window = inputs.box or working_window(self.backend, inputs.shape, None, inputs.roi)
        counted = self.backend.xp.isfinite(Source.copied_from(inputs, window).on(self.backend)).all(axis=0)
        if inputs.roi is not None and (inside := upload(inputs.roi[window] != 0, self.backend)).any():
            counted &= inside
        return bool(counted.any())


def _appearance_in(answer: Answer, settings: Settings) -> Appearance:
    if isinstance(answer.model, Fit):
        return Given(answer.model, settings)
    if isinstance(answer.model, Custom):
        return UsersOwn(answer.model, settings)
    return (Outlined if isinstance(answer.model, Guided) else Fitted)(answer, settings)
