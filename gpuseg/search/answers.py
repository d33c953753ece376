"""The recipe that every route follows: choose a model, descend, and say how sure."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..backends.protocol import Array
from ..caching import lazy
from ..engine.descent import Candidate
from ..engine.progress import Iteration, Log, Observer, Reason
from ..engine.settings import Settings
from ..image.problem import Problem
from ..models import Fit, Model
from ..models.fit import freeze
from ..statistics.sides import hinted_start
from .attempts import best_attempt, earlier_trial
from .confidence import confidence_in, confidence_in_nothing, confidence_in_side
from .proposals import choose_model


@dataclass(frozen=True, eq=False)
class Answer:
    problem: Problem
    model: Model
    winner: Candidate | None
    """None if the empty mask has won, or the bare hint where that promises an object."""
    history: tuple[Iteration, ...]

    @lazy
    def mask(self) -> Array:
        if self.winner is not None:
            return self.winner.mask
        problem = self.problem
        return (
            hinted_start(problem)
            if self.reason == "hint only"
            else problem.backend.xp.zeros(problem.shape, bool)
        )

    @property
    def reason(self) -> Reason:
        if self.winner is not None:
            return self.winner.reason
        return "hint only" if self.problem.hints.promise_object else "no object"

    @lazy
    def confidence(self) -> float:
        """In the outline, whichever side of it is meant."""
        if self.winner is not None and self.winner.thickness > 0:
            return confidence_in(self.problem, self.model, self.winner)
        return 0.0 if self.reason == "hint only" else confidence_in_nothing(self.problem.picture)

    @lazy
    def side_confidence(self) -> float:
        return confidence_in_side(self.problem, self.model) if self.winner else 1.0

    @property
    def overall_confidence(self) -> float:
        return min(self.confidence, self.side_confidence)

    def frozen(self) -> Fit | None:
        """None if there is no object."""
        return self.winner and freeze(self.model, self.problem, self.winner.energy, self.winner.mask)


def find_answer(
    problem: Problem, settings: Settings, observers: Sequence[Observer] = (), bounded: bool = False
) -> Answer:
    """With `bounded`, the default keeps to the models that can be fitted and run by blocks."""
    if settings.connected and not problem.hints.locate_object:
        raise ValueError("connected=True needs init, box or object seeds to say which structure to keep")
    model = settings.model or choose_model(problem, settings, bounded)
    if not observers and (tried := earlier_trial(problem, model, settings)):
        return Answer(problem, model, tried.candidate, tuple(tried.log.history))
    log = Log(settings.max_iter, [*observers, *filter(None, [settings.callback])])
    return Answer(problem, model, best_attempt(problem, model, settings, log), tuple(log.history))
