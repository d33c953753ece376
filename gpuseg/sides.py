"""Which of two regions is the object, and which parts of it the hints touch."""

from .backends.protocol import Array
from .measures import mean_difference
from .problem import Problem


def obeying(problem: Problem, mask: Array) -> Array:
    """`mask` with each bound or ignored pixel on its side."""
    return problem.backend.expand(mask, problem.labels, (1,) * mask.ndim)


def start_from_cells(problem: Problem, cells: Array, factors: tuple[int, ...]) -> Array:
    """Whichever side of a split of cells is the object, as a mask of pixels."""
    return oriented(problem, problem.backend.expand(cells, problem.unbound_labels, factors))


def oriented(problem: Problem, mask: Array) -> Array:
    """`mask` or its complement, whichever is the object."""
    flip = _told_to_flip(problem, mask)
    if flip is None:
        mask = problem.backend.away_from_border(mask, problem.labels)
        return obeying(problem, mask) if problem.bound else mask
    return obeying(problem, ~mask if flip else mask)


def _told_to_flip(problem: Problem, mask: Array) -> bool | None:
    """Whether the caller's words point at the other side, or None if they point at neither."""
    hints = problem.hints
    for marks, of_object in (hints.object_seeds, True), (hints.init, True), (hints.background_seeds, False):
        if marks is not None:
            return _has_higher_mean(problem, marks.astype("float32")[None], mask) != of_object
    if problem.foreground != "auto":
        return _has_higher_mean(problem, problem.brightness, mask) != (problem.foreground == "bright")
    return None


def _has_higher_mean(problem: Problem, values: Array, mask: Array) -> bool:
    moments = problem.backend.to_host(problem.backend.moments(values, mask, problem.labels))
    return bool(mean_difference(moments)[..., 0] >= 0)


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
