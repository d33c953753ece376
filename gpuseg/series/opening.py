"""The search on the first frame that shows an object. Every later frame inherits its mistakes."""

from dataclasses import replace

from ..backends.protocol import Array
from ..engine.descent import Candidate, Descent
from ..engine.progress import Log
from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import Problem
from ..models import Guided
from ..search.answers import Answer, find_answer
from ..search.confidence import _verdict_of_force
from ..statistics.measures import WHITE_GRAIN, grain
from .appearances import loosened, outlined
from .sightings import DOUBTFUL, cropped, share_of

PARINGS = (0.7, 1.4)
"""Biases against the object, in nats."""
HANDICAP = 1.1
"""A part of what a box gave must agree with its edges better than the whole by this factor."""


def first_answer(problem: Problem, settings: Settings) -> Answer:
    answer = find_answer(problem, settings)
    may_be_guided = settings.model is None and problem.hints.init is not None and answer.winner is not None
    if may_be_guided and answer.confidence < DOUBTFUL and grain(problem.picture) < WHITE_GRAIN:
        guided = find_answer(problem, replace(settings, model=Guided()))
        return guided if guided.winner is not None and guided.confidence >= DOUBTFUL else answer
    return answer


def pared(answer: Answer, wider: Picture, settings: Settings) -> Array:
    """A boxed object without the ground that it took in, whose colours a `wider` view shows to be common."""
    model, frame = answer.model, answer.problem.picture.frame
    assert isinstance(model, Guided)
    whole = cropped(wider, frame.whole(answer.mask))
    statistics = model.energy(outlined(wider, whole), whole).source

    def descend(start: Array, bias: float) -> Candidate:
        problem = outlined(wider, start)
        energy = loosened(model.energy_from(statistics, problem), bias)
        return Descent(problem, energy, replace(settings, connected=False), Log(), None).run(start)

    best, needed = answer.mask, HANDICAP * _verdict_of_force(wider, descend(whole, 0)).agreement
    for bias in PARINGS:
        core = descend(whole, bias).mask & whole
        if share_of(wider, core) > 0:
            part = descend(core, 0)
            if (agreement := _verdict_of_force(wider, part).agreement) > needed:
                best, needed = answer.mask & wider.frame.whole(part.mask)[frame.window], agreement
    return best
