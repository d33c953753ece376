"""The search on the first frame that shows an object. A hint is there for that frame alone."""

from dataclasses import replace

from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import Problem
from ..models import AmbiguousRegions, Bhattacharyya, Guided, LocalContrast, Model
from ..models.local_contrast import contrast_for
from ..search.answers import Answer, find_answer
from ..search.confidence import DOUBTFUL, confidence_in_contrast
from ..search.fields import MOST_CLUTTER, SURE
from ..search.obedience import dice
from ..search.proposals import choose_model
from ..statistics.measures import WHITE_GRAIN, grain
from ..statistics.sides import obeying
from .guided import pared
from .sightings import correlation, cropped, outlined, share_of

SAME_MASK = 0.95
"""In correlation."""
SAME_OBJECT = 0.7
"""In Dice: more than an object has with itself and a neighbour."""


def first_answer(problem: Problem, settings: Settings) -> Answer:
    return find_answer(problem, replace(settings, model=settings.model or _lasting_model(problem, settings)))


def revised(answer: Answer, wider: Picture, settings: Settings) -> tuple[Answer, Answer]:
    """The frame's answer, given the `wider` view that later frames get, and the answer to learn from."""
    problem, hints = answer.problem, answer.problem.hints
    if not isinstance(answer.model, Guided) or answer.winner is None or answer.reason == "callback":
        return answer, answer
    mask = cropped(wider, problem.picture.frame.whole(answer.mask))
    if settings.model is None and (every := _all_of_its_kind(outlined(wider, mask), answer, settings)):
        own = wider.backend.keep_touched(every.mask, mask)
        shared = int((own & mask).sum()) / int(mask.sum())
        if dice(wider, own, mask) > SAME_OBJECT or (answer.confidence < DOUBTFUL and shared > SAME_OBJECT):
            own = obeying(problem, cropped(problem.picture, wider.frame.whole(own)))
            return replace(answer, winner=answer.winner._replace(mask=own)), every
    if hints.box is not None and hints.init is None and hints.object_seeds is None:
        answer = pared(answer, wider, settings)
    return answer, answer


def _all_of_its_kind(problem: Problem, guided: Answer, settings: Settings) -> Answer | None:
    """What needs no hint but for its side, if that is sure. It holds better as an object changes."""
    found = contrast_for(problem)
    is_plain = found is not None and not found.is_speckled and found.clutter < MOST_CLUTTER
    model = LocalContrast() if is_plain else Bhattacharyya()
    every = find_answer(problem, replace(settings, model=model, connected=False, callback=None))
    if every.confidence <= SURE or not 0 < share_of(problem.picture, every.mask) < 1:
        return None
    # Densities will part any photograph with confidence, so they need more to speak for them.
    is_same = correlation(problem.picture, every.mask, problem.hints.init) > SAME_MASK
    return every if is_plain or is_same or guided.confidence < DOUBTFUL else None


def _lasting_model(problem: Problem, settings: Settings) -> Model:
    """As for one image, but none that is good only as far as it leans on an outline."""
    model = choose_model(problem, settings)
    if problem.hints.init is None or not isinstance(model, LocalContrast | AmbiguousRegions):
        return model
    found = contrast_for(problem)
    is_clear = found is not None and confidence_in_contrast(found) >= DOUBTFUL
    return LocalContrast() if is_clear or grain(problem.picture) >= WHITE_GRAIN else Guided()
