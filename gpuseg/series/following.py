"""From one frame to the next: search the first that shows an object, and follow what it showed."""

from dataclasses import replace

from ..engine.settings import Settings
from ..image.arrays import upload
from ..image.hints import Window, working_window
from ..image.inputs import Inputs
from ..image.loading import load, spacing_ratios
from ..image.problem import Problem
from ..models import Fit, Guided
from ..results.source import Source
from ..search.answers import Answer
from ..search.confidence import confidence_in_nothing
from ..search.proposals import SURE
from .appearances import Appearance, appearance_in
from .opening import first_answer, pared
from .picking import Pick, room_to_move
from .sightings import ALIKE, DOUBTFUL, Sighting, correlation, cropped, share_of


class Follower:
    """All that a series remembers. It does not grow."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.backend, self.model = settings, settings.backend, settings.model
        self.appearance: Appearance | None = None
        self.pick: Pick | None = None
        self.is_provisional = False
        """Whether a later frame may yet show what the series is about."""

    def advance(self, inputs: Inputs) -> tuple[Sighting, Window]:
        """What a frame shows, with a mask of the whole frame, and the window that was looked at."""
        if self.appearance is not None:
            inputs = self._without_hints(inputs)
        if (problem := self._load(inputs)) is None:
            window = working_window(self.backend, inputs.shape, inputs.box, inputs.roi)
            return Sighting(self.backend.xp.zeros(inputs.shape, bool), "no object", 1.0), window
        seen = self._open(problem, inputs) if self.appearance is None else self._follow(problem, inputs)
        frame = problem.picture.frame
        return seen._replace(mask=frame.whole(seen.mask)), frame.window

    def _open(self, problem: Problem, inputs: Inputs) -> Sighting:
        answer, picture = first_answer(problem, self.settings), problem.picture
        seen, is_hinted = Sighting.of(answer), problem.hints.locate_object
        is_noise = is_hinted and answer.confidence < DOUBTFUL <= confidence_in_nothing(picture)
        if answer.winner is None or (is_noise and not seen.was_stopped):
            return seen.emptied(picture)
        if not 0 < share_of(picture, answer.mask) < 1:
            return seen
        self.is_provisional = answer.confidence < DOUBTFUL and not (is_hinted or isinstance(self.model, Fit))
        return self._adopt(answer, inputs)

    def _adopt(self, answer: Answer, inputs: Inputs) -> Sighting:
        frame, self.model = answer.problem.picture.frame, answer.model
        self.last = frame.whole(answer.mask)
        is_guided, picture = isinstance(answer.model, Guided), answer.problem.picture
        if inputs.box is not None and (wider := self._load(self._without_hints(inputs))):
            picture = wider.picture
            if is_guided and answer.winner is not None and inputs.seeds is None and inputs.init is None:
                answer = replace(
                    answer, winner=answer.winner._replace(mask=pared(answer, picture, self.settings))
                )
                self.last = frame.whole(answer.mask)
        self.appearance = appearance_in(answer, self.settings)
        if is_guided or inputs.box is not None or self.settings.connected:
            # On a copy, and unobserved, since this look at the frame is no part of its answer.
            mask, trial = (
                cropped(picture, self.last),
                appearance_in(answer, replace(self.settings, callback=None)),
            )
            self.pick = Pick.of(picture, mask, trial.find(picture, mask).mask)
        return Sighting.of(answer)

    def _follow(self, problem: Problem, inputs: Inputs) -> Sighting:
        assert self.appearance is not None
        picture = problem.picture
        seen = self.appearance.find(picture, cropped(picture, self.last))
        if self.is_provisional and (answer := first_answer(problem, self.settings)).confidence > SURE:
            self.is_provisional = not 0 < share_of(picture, answer.mask) < 1
            if not self.is_provisional and abs(correlation(picture, answer.mask, seen.mask)) < ALIKE:
                return self._adopt(answer, inputs)
        mask = seen.mask if self.pick is None else self.pick.among(picture, seen.mask)
        if not mask.any():
            return seen._replace(mask=mask, reason="no object")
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
