"""Following an object through clutter with `Guided`, which needs to be told where to look."""

from dataclasses import replace

import numpy as np

from ..backends.protocol import Array
from ..engine.descent import Candidate, Descent
from ..engine.progress import Log
from ..engine.settings import Settings
from ..image.picture import Picture
from ..models import Guided
from ..models.energy import Criterion, Energy, Statistics
from ..models.priors import INIT_STRENGTH
from ..search.answers import Answer
from ..search.confidence import verdict_of_force
from .appearances import LIFETIME, Appearance
from .exposure import Reference
from .motion import moved_onto
from .sightings import Sighting, cropped, outlined, share_of

HOLD = 2.7
"""In nats a pixel. The last mask pulls by what the object's own colours lack of this."""
LEAST_TRUST = 0.3
"""Of the pull of an outline that was drawn on the frame itself. More would drag behind a moving object."""
DRAFT_CELL = 2
MEMORY = 0.7
"""What the histograms of earlier frames keep of their weight with each new one."""
PARINGS = (0.7, 1.4)
"""Biases against the object, in nats."""
HANDICAP = 1.1
"""A part of what a box gave must agree with its edges better than the whole by this factor."""


class Outlined(Appearance):
    """The histograms of the frames so far, and a pull toward the last mask."""

    model: Guided

    def __init__(self, answer: Answer, settings: Settings) -> None:
        super().__init__(answer.model, settings)
        assert answer.winner is not None
        self._adopt(answer.problem.picture, answer.mask, answer.winner.energy)

    def _adopt(self, picture: Picture, mask: Array, energy: Energy) -> None:
        assert isinstance(energy.source, Statistics)
        self.statistics, self.summary = energy.source, energy.source.summarise(picture, mask).copy()
        self.reference, self.age = Reference.of(picture, mask), 0
        self.exposure = self.reference.exposure

    def find(self, picture: Picture, last: Array) -> Sighting:
        if not 0 < share_of(picture, last) < 1:
            return Sighting(last, "no object", 0.0).emptied(picture)
        self.matched = matched, _ = self.reference.match(picture, self.exposure)
        criterion = self.statistics.fit(picture.backend, self.summary)
        last = moved_onto(matched, last, criterion.start(matched, DRAFT_CELL))
        problem = outlined(matched, last)
        energy = _reweighed(self.model.energy_from(criterion, problem), _trust(matched, criterion))
        seen = Sighting.of(self.descend(self.model, problem, energy, last, starts_near=False))
        return seen.emptied(picture) if seen.is_noise(picture) else seen

    def learn(self, picture: Picture, mask: Array) -> None:
        if self.age >= LIFETIME:
            self._adopt(picture, mask, self.model.energy(outlined(picture, mask), mask))
            return
        matched, self.exposure = self.matched
        self.summary = (MEMORY * self.summary).astype("int64") + self.statistics.summarise(matched, mask)
        self.age += 1


def pared(answer: Answer, wider: Picture, settings: Settings) -> Answer:
    """A boxed object without ground that it took in, whose colours a `wider` view shows to be common.

    Every later frame would learn that mistake, so it is worth a few more descents.
    """
    model, frame, winner = answer.model, answer.problem.picture.frame, answer.winner
    assert isinstance(model, Guided)
    assert winner is not None
    whole = cropped(wider, frame.whole(answer.mask))
    statistics = model.energy(outlined(wider, whole), whole).source

    def descend(start: Array, bias: float) -> Candidate:
        problem = outlined(wider, start)
        energy = _reweighed(model.energy_from(statistics, problem), LEAST_TRUST, bias)
        return Descent(problem, energy, replace(settings, connected=False), Log(), None).run(start)

    needed = HANDICAP * verdict_of_force(wider, descend(whole, 0)).agreement
    for bias in PARINGS:
        core = descend(whole, bias).mask & whole
        if core.any() and (part := descend(core, 0)).thickness > 0:
            mask = answer.mask & cropped(answer.problem.picture, wider.frame.whole(part.mask))
            if (agreement := verdict_of_force(wider, part).agreement) > needed and mask.any():
                winner, needed = winner._replace(mask=mask), agreement
    return replace(answer, winner=winner)


def _trust(picture: Picture, criterion: Criterion) -> float:
    moments = picture.backend.to_host(criterion.evidence(picture, None).moments)
    pull = -moments[0, 0, 1] / moments[0, 0, 0]
    return float(np.clip((HOLD - pull) / INIT_STRENGTH, LEAST_TRUST, 1))


def _reweighed(energy: Energy, trust: float, bias: float = 0.0) -> Energy:
    assert energy.prior is not None
    return replace(energy, prior=trust * energy.prior + bias)
