"""One model's candidates, in the order in which they are preferred. The first that holds an object wins."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..backends.protocol import Array
from ..engine.descent import VANISHING, Candidate, Descent, Limits
from ..engine.progress import Log
from ..engine.settings import Settings
from ..image.problem import Problem
from ..models import Model
from ..models.energy import Energy
from ..solvers import Convex
from ..statistics.measures import measure_figure
from ..statistics.sides import anchor, hinted_start, nearest_box_centre, oriented
from .confidence import DOUBTFUL, confidence_in_force
from .faint import faint_region

DWINDLING = Limits(on_one_grid=0.5, overall=0.01)
"""Statistics of what is left would only fit the noise."""
RELAXATIONS = (0.5, 0.25)
"""When the boundary's price erases an object that is known to be there, these shares of it are tried."""


class Trial(NamedTuple):
    settings: Settings
    candidate: Candidate | None
    log: Log


def best_attempt(problem: Problem, model: Model, settings: Settings, log: Log) -> Candidate | None:
    """None if the model finds no object."""
    coarse = None
    for candidate in _attempts(problem, model, settings, log):
        if candidate.reason != "no object":
            return candidate._replace(mask=_finished(problem, model, settings, candidate.mask))
        if seeded := _seeds_alone(problem, candidate.energy):
            return seeded
        # An object that a coarse grid holds may be too faint to pay for a fine boundary.
        # Later attempts have lower prices, which let noise into the coarse grid.
        if coarse is None and candidate.was_refining and not _may_shrink(problem, settings):
            coarse = candidate
    return coarse and coarse._replace(mask=_finished(problem, model, settings, coarse.mask), reason="rested")


def trial(problem: Problem, model: Model, settings: Settings) -> Candidate | None:
    """A rival's attempt, which no one watches. It is kept, so that the winner need not be solved twice."""
    plain, log = replace(settings, solver=Convex(), max_iter=None, callback=None), Log()
    problem.measurements[Trial, model] = tried = Trial(plain, best_attempt(problem, model, plain, log), log)
    return tried.candidate


def earlier_trial(problem: Problem, model: Model, settings: Settings) -> Trial | None:
    """If it was made with just these settings."""
    tried = None if settings.model else problem.measurements.get((Trial, model))
    return tried if tried and tried.settings == settings else None


def _attempts(problem: Problem, model: Model, settings: Settings, log: Log) -> Iterator[Candidate]:
    for start, is_own, share in _starts(problem, model, settings):
        if (energy := model.energy(problem, start)) is None:
            return
        limits = DWINDLING if energy.refits and not _may_shrink(problem, settings) else VANISHING
        descent = Descent(
            problem, energy.relaxed(share), settings, log, limits if model.expects_object else None
        )
        yield descent.run(start, is_own and energy.starts_near)


def _starts(problem: Problem, model: Model, settings: Settings) -> Iterator[tuple[Array, bool, float]]:
    """Each start, whether it is the model's own, and its share of the price."""
    hints = problem.hints
    if problem.picture.is_constant:
        return
    # A force that no mask can change has one minimum, which only a local solver can miss.
    is_fixed = model.knows_side and model.has_bounded_reach
    if hints.init is not None and (settings.solver.is_local or not is_fixed):
        yield hints.init, False, 1.0
    start, is_own = model.find_start(problem), True
    if start is None and hints.promise_object:
        start, is_own = hinted_start(problem), False
    if start is None and not model.knows_side and (region := faint_region(problem.picture)) is not None:
        start = oriented(problem, region)
    if start is None:
        return
    if start is not hints.init:
        yield start, is_own, 1.0
    if settings.smoothness > 0:
        yield from ((start, is_own, share) for share in RELAXATIONS)


def _seeds_alone(problem: Problem, energy: Energy) -> Candidate | None:
    """A descent adds nothing to seeds that cover their object. They are the answer if its edges say so."""
    picture, seeds = problem.picture, problem.hints.object_seeds
    if seeds is None or not (picture.counted & ~seeds).any():
        return None
    evidence = energy.criterion(picture, seeds).evidence(picture, seeds)
    candidate = Candidate(
        seeds, "rested", energy, evidence, measure_figure(picture, seeds).thickness, is_part=True
    )
    return candidate if confidence_in_force(picture, candidate) > DOUBTFUL else None


def _may_shrink(problem: Problem, settings: Settings) -> bool:
    """A finer grid may rightly shed the halo around seeds, or cut off a neighbour."""
    return problem.hints.object_seeds is not None or settings.connected


def _finished(problem: Problem, model: Model, settings: Settings, mask: Array) -> Array:
    if settings.connected:
        return nearest_box_centre(problem, mask) if anchor(problem) is None else mask
    return mask if model.knows_side or problem.hints.bind_pixels else oriented(problem, mask)
