"""An `init` that brightness partly explains: the models that could be meant, each tried on it."""

from ..backends.protocol import Array
from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import Problem
from ..models import AmbiguousRegions, Guided, LocalContrast, Model
from ..statistics.agreement import Verdict
from ..statistics.choice import best_view
from ..statistics.measures import WHITE_GRAIN, grain
from ..statistics.views import CLEAR
from .attempts import trial
from .confidence import DOUBTFUL, confidence_in_force
from .obedience import dice

SAME_OBJECT, SAME_MASK = 0.6, 0.99
"""In Dice. A hasty outline of thin strokes scores about 0.7."""
HANDICAP = 1.1
"""`Guided` leans on the outline, so it must overlap that better by this factor."""


def best_for_outline(problem: Problem, settings: Settings) -> Model:
    """Ambiguous regions can use an outline where the light has washed an edge out. The score decides."""
    best: Model = LocalContrast()
    best_score = best_overlap = 0.0
    for model in LocalContrast(), AmbiguousRegions():
        if candidate := trial(problem, model, settings):
            if (overlap := dice(problem.picture, candidate.mask, problem.hints.init)) > SAME_MASK:
                return model
            score = overlap * abs(_verdict(problem.picture, candidate.mask).agreement)
            if score > best_score:
                best, best_score, best_overlap = model, score, overlap
    return Guided() if _guided_is_closer(problem, settings, best_overlap) else best


def outlines_a_part(problem: Problem, settings: Settings, draft: Array) -> bool:
    """Whether `init` runs along edges within a structure of `draft`, and is no mere mark on it."""
    init = problem.hints.init
    if init is None or abs(_verdict(problem.picture, init).clarity) < CLEAR:
        return False
    return _guided_is_closer(
        problem, settings, dice(problem.picture, problem.backend.keep_touched(draft, init), init)
    )


def _guided_is_closer(problem: Problem, settings: Settings, overlap: float) -> bool:
    """Whether it finds an object that the image bears out, and that `init` fits better than by `overlap`."""
    needed = max(HANDICAP * overlap, SAME_OBJECT)
    if needed >= 1 or grain(problem.picture) >= WHITE_GRAIN:
        return False
    guided = trial(problem, Guided(), settings)
    if guided is None or dice(problem.picture, guided.mask, problem.hints.init) <= needed:
        return False
    return confidence_in_force(problem.picture, guided._replace(is_part=True)) > DOUBTFUL


def _verdict(picture: Picture, mask: Array) -> Verdict:
    view = best_view(picture)
    assert view is not None
    return view.edges.judge(view.excerpt.of(mask.astype("float32")))
