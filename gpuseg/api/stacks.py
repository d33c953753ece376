"""One `Fit` for a stack of images on a GPU. Its force and the likely rounds share their launches."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import cast

import numpy as np

from ..backends.cuda import CudaBackend
from ..backends.cuda.stacks import StackBackend, Stacked
from ..backends.protocol import Array, Lookup, Tally
from ..engine.descent import Descent
from ..engine.progress import Log
from ..engine.rounds import Round, Rounds
from ..engine.settings import Settings
from ..image.inputs import Inputs
from ..image.problem import Problem, pose
from ..models import Fit
from ..models.contrast_criterion import ContrastCriterion
from ..models.energy import Evidence
from ..results.result import Result
from ..search.answers import Answer, find_answer
from ..solvers import Convex
from .segmentation import result_of

MOST_IMAGES, MOST_PIXELS = 256, 1 << 24
"""In one launch."""
FORESIGHT = 2
"""A shared round is cheap, so this many times the likely ones are queued."""


def stack_size(inputs: Sequence[Inputs], settings: Settings) -> int:
    """How many of them can share a launch."""
    fit = settings.model
    if not isinstance(fit, Fit) or not isinstance(settings.solver, Convex):
        return 1
    # Other criteria take arithmetic beside the kernels, or measure each image on the host.
    is_kernels_alone = fit.reach == 0 or (
        isinstance(fit.criterion, ContrastCriterion) and not fit.light_gauge
    )
    is_plain = settings.smoothness > 0 and settings.max_iter is None and not settings.connected
    has_hints = any(
        hint is not None for each in inputs for hint in (each.init, each.box, each.seeds, each.roi)
    )
    kinds = {(each.shape, each.image.dtype, each.spacing, _device(each)) for each in inputs}
    if not is_kernels_alone or not is_plain or has_hints or len(kinds) > 1:
        return 1
    return min(len(inputs), MOST_IMAGES, MOST_PIXELS // math.prod(inputs[0].shape))


def _device(inputs: Inputs) -> int | None:
    return None if isinstance(inputs.image, np.ndarray) else int(inputs.image.device.id)


def solve_stack(inputs: Sequence[Inputs], loading: Iterable[Problem], settings: Settings) -> list[Result]:
    """The results of single calls. An image with pixels that do not count goes alone."""
    with settings.backend.device_of(inputs[0].original):
        problems = list(loading)
        together = _descend([problem for problem in problems if problem.complete], settings)
        results = []
        for each, problem in zip(inputs, problems, strict=True):
            with problem.picture:
                results.append(
                    result_of(each, next(together) if problem.complete else find_answer(problem, settings))
                )
        return results


def _descend(problems: Sequence[Problem], settings: Settings) -> Iterator[Answer]:
    fit, xp = cast(Fit, settings.model), settings.backend.xp
    raw = Stacked(xp.stack([problem.picture.raw for problem in problems]))
    labels = Stacked(xp.zeros((len(problems), *problems[0].shape), "uint8"))
    backend = StackBackend(cast(CudaBackend, settings.backend), len(problems))
    with replace(problems[0].picture, backend=backend, raw=raw, labels=labels, measurements={}) as picture:
        stack = pose(picture)
        start = fit.find_start(stack)
        energy = fit.energy(stack, start)
        stages = Descent(stack, energy, settings, Log(), None).plan(energy.starts_near)
        queued = Rounds(stack, energy, settings, FORESIGHT).queue(stages, start)
    tallies = settings.backend.to_host(
        xp.stack([cast(Array, each.tally).all for rounds in queued for each in rounds])
    )

    for index, problem in enumerate(problems):
        own_start, log = start.all[index], Log()
        known = _rounds_of(index, queued, own_start, map(Tally._make, tallies[:, index].tolist()))
        winner = Descent(problem, energy, settings, log, None).run(own_start, energy.starts_near, list(known))
        yield Answer(problem, fit, winner, tuple(log.history))


def _rounds_of(
    index: int, queued: list[list[Round]], start: Array, tallies: Iterator[Tally]
) -> Iterator[list[Round]]:
    """One image's part of each stage, for as long as they have come to rest. It takes the others alone."""
    force = queued[0][0].evidence.force
    evidence = Evidence(
        Lookup(*(part.all[index] for part in force)) if isinstance(force, Lookup) else force.all[index]
    )
    for rounds in queued:
        level = copy(rounds[0].level)
        level.start = start
        level.mask = start = level.mask.all[index]
        own = [
            Round(level, evidence, each.moved.all[index], each.tally).with_tally(next(tallies))
            for each in rounds
        ]
        if own[-1].moved is not level.mask:
            return
        yield own
