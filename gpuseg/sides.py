"""Which of two regions is the object, and which parts of it the hints touch."""

import numpy as np

from .backends.protocol import Array, Label
from .problem import Problem


def obeying(problem: Problem, mask: Array) -> Array:
    """`mask` with each bound or ignored pixel on its side."""
    return problem.backend.expand(mask, problem.labels, (1,) * mask.ndim)


def oriented(problem: Problem, mask: Array) -> Array:
    """`mask` or its complement, whichever is the object."""
    return obeying(problem, ~mask if _is_background(problem, mask) else mask)


def _is_background(problem: Problem, mask: Array) -> bool:
    hints = problem.hints
    for marks, of_object in (hints.object_seeds, True), (hints.init, True), (hints.background_seeds, False):
        if marks is not None:
            return _has_higher_mean(problem, marks.astype("float32")[None], mask) != of_object
    if hints.box is not None and (margin := problem.labels == Label.BACKGROUND).any():
        return bool(2 * (mask & margin).sum() > margin.sum())
    if problem.foreground != "auto":
        return _has_higher_mean(problem, problem.brightness, mask) != (problem.foreground == "bright")
    return bool(_border_vote(problem, mask) > 0)


def _has_higher_mean(problem: Problem, values: Array, mask: Array) -> bool:
    moments = problem.side_moments(values, mask)
    inside, outside = moments[:, 0, 1] / np.maximum(moments[:, 0, 0], 1)
    return bool(inside >= outside)


def _border_vote(problem: Problem, mask: Array) -> Array:
    """Border pixels inside less those outside. On a tie the larger side counts as holding more."""
    xp = problem.backend.xp
    vote = (2 * xp.count_nonzero(mask & problem.counted) - xp.count_nonzero(problem.counted)) / (
        2 * mask.size
    )
    for axis in (axis for axis, size in enumerate(problem.shape) if size > 1):
        for direction in 1, -1:
            lines, counted = (xp.moveaxis(array, axis, 0)[::direction] for array in (mask, problem.counted))
            # The first counted pixel of each line, so that holes in the roi are not border.
            first = (
                counted[:1]
                if problem.complete
                else counted & (xp.cumsum(counted, axis=0, dtype="int32") == 1)
            )
            vote = vote + 2 * (first & lines[: len(first)]).sum() - first.sum()
    return vote


def anchor(problem: Problem) -> Array:
    """The pixels that a connected result must touch."""
    hints = problem.hints
    if hints.init is not None:
        return hints.init
    if hints.object_seeds is not None:
        return hints.object_seeds
    centre = problem.backend.xp.zeros(problem.shape, bool)
    if hints.box is not None:
        centre[
            tuple(
                slice((side.start + side.stop - 1) // 2, (side.start + side.stop) // 2 + 1)
                for side in hints.box
            )
        ] = True
    return centre
