"""The search on the first frame that shows an object. A hint is there for that frame alone."""

from dataclasses import replace

from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import Problem
from ..models import AmbiguousRegions, Guided, LocalContrast, Model
from ..models.local_contrast import contrast_for
from ..search.answers import Answer, find_answer
from ..search.confidence import confidence_in_contrast
from ..search.obedience import dice
from ..search.proposals import MOST_CLUTTER, SURE, choose_model
from ..statistics.measures import WHITE_GRAIN, grain
from ..statistics.sides import obeying
from .guided import pared
from .sightings import DOUBTFUL, cropped, outlined

SAME_OBJECT = 0.7
"""In Dice: more than an object has with itself and a neighbour."""


def first_answer(problem: Problem, settings: Settings) -> Answer:
    return find_answer(problem, replace(settings, model=settings.model or _lasting_model(problem, settings)))


def revised(answer: Answer, wider: Picture, settings: Settings) -> tuple[Answer, Answer]:
    """The frame's answer, given the `wider` view that later frames get, and the answer to learn from."""
    problem, hints = answer.problem, answer.problem.hints
    if not isinstance(answer.model, Guided) or answer.winner is None or answer.reason == "callback":
        return answer, answer
    if settings.model is None:
        # One of many that stand out alike is best told by what they share, which holds as it changes.
        mask = cropped(wider, problem.picture.frame.whole(answer.mask))
        among = outlined(wider, mask)
        found = contrast_for(among)
        if found is not None and confidence_in_contrast(found) > SURE and found.clutter < MOST_CLUTTER:
            every = find_answer(
                among, replace(settings, model=LocalContrast(), connected=False, callback=None)
            )
            if dice(own := wider.backend.keep_touched(every.mask, mask), mask) > SAME_OBJECT:
                own = obeying(problem, cropped(problem.picture, wider.frame.whole(own)))
                return replace(answer, winner=answer.winner._replace(mask=own)), every
    if hints.box is not None and hints.init is None and hints.object_seeds is None:
        answer = pared(answer, wider, settings)
    return answer, answer


def _lasting_model(problem: Problem, settings: Settings) -> Model:
    """As for one image, but none that is good only as far as it leans on an outline."""
    model = choose_model(problem, settings)
    if problem.hints.init is None or not isinstance(model, LocalContrast | AmbiguousRegions):
        return model
    found = contrast_for(problem)
    is_clear = found is not None and confidence_in_contrast(found) >= DOUBTFUL
    return LocalContrast() if is_clear or grain(problem.picture) >= WHITE_GRAIN else Guided()
