"""Which of two regions is the object, and which parts of it the hints touch."""

from collections.abc import Callable

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.problem import Problem
from ..image.summaries import BEYOND_CHANCE
from .blocks import Blocks
from .moments import mean_difference

ELLIPSE_IN_BOX = 0.9


def obeying(problem: Problem, mask: Array) -> Array:
    """`mask` with each bound or ignored pixel on its side."""
    if problem.complete and not problem.hints.bind_pixels:
        return mask
    return problem.backend.expand(mask, problem.labels, (1,) * mask.ndim)


def start_from_blocks(problem: Problem, blocks: Blocks) -> Array:
    """Whichever side of the blocks' split is the object, as a mask of pixels."""
    split = problem.backend.expand(blocks.split, problem.picture.labels, blocks.factors)
    # A marked structure may be too small for the split to hold, so its own pixels come first.
    if marked := _leading_marks(problem):
        marks, of_object = marked
        if (is_inside := _resembled_side(problem, blocks.pixel_scores, split, marks)) is not None:
            return obeying(problem, split if is_inside == of_object else ~split)
    return oriented(problem, split)


def _resembled_side(problem: Problem, scores: Array, split: Array, marks: Array) -> bool | None:
    """Whether the marked pixels score as the inside of `split` does. None if they are too few to tell."""
    backend, labels = problem.backend, problem.picture.labels
    sides, marked = problem.download(
        *(backend.moments(scores[None], each, labels) for each in (split, marks))
    )
    counts = np.maximum(sides[:, 0, 0], 1)
    means, variances = sides[:, 0, 1] / counts, sides[:, 1, 1] / counts
    gaps = np.abs(marked[0, 0, 1] / marked[0, 0, 0] - means)
    other = gaps.argmax()
    is_clear = gaps[other] ** 2 * marked[0, 0, 0] > BEYOND_CHANCE**2 * variances[other]
    return bool(other == 1) if is_clear else None


def oriented(problem: Problem, mask: Array) -> Array:
    """`mask` or its complement, whichever is the object."""
    flip = marks_against(problem, lambda: mask)
    if flip is None and problem.foreground != "auto":
        flip = has_higher_mean(problem, problem.picture.brightness, mask) != (problem.foreground == "bright")
    if flip is None:
        return obeying(problem, mask ^ problem.holds_border(mask))
    return obeying(problem, ~mask if flip else mask)


def marks_against(problem: Problem, mask: Callable[[], Array]) -> bool | None:
    """Whether seeds or `init` point at the other side of a mask. None, and no call of `mask`, without any."""
    if (marked := _leading_marks(problem)) is None:
        return None
    marks, of_object = marked
    return has_higher_mean(problem, marks.astype("float32")[None], mask()) != of_object


def _leading_marks(problem: Problem) -> tuple[Array, bool] | None:
    """The marks that say which side is the object, and whether they mark that side."""
    hints = problem.hints
    ranked = (hints.object_seeds, True), (hints.init, True), (hints.background_seeds, False)
    return next((marked for marked in ranked if marked[0] is not None), None)


def has_higher_mean(problem: Problem, values: Array, mask: Array) -> bool:
    moments = problem.backend.to_host(problem.backend.moments(values, mask, problem.labels))
    return bool(mean_difference(moments)[..., 0] >= 0)


def anchor(problem: Problem) -> Array | None:
    """The marked pixels that a connected result must touch."""
    return problem.hints.object_seeds if problem.hints.init is None else problem.hints.init


def nearest_box_centre(problem: Problem, mask: Array) -> Array:
    """The component of `mask` at the centre of the box, or the nearest one if that is a hole."""
    xp = problem.backend.xp
    distance = xp.where(mask, squared_box_radius(problem), np.inf)
    return problem.backend.keep_touched(mask, distance == distance.min())


def box_offsets(problem: Problem) -> list[HostArray]:
    """For each index along each axis: 0 at the centre of the box, and -1 and 1 at its sides."""
    return [
        (2 * np.arange(size, dtype=np.float32) + 1 - side.start - side.stop) / (side.stop - side.start)
        for side, size in zip(problem.hints.box or (), problem.shape, strict=True)
    ]


def squared_box_radius(problem: Problem) -> Array:
    """For each pixel: 0 at the centre of the box, and 1 on the ellipse that fills it."""
    return sum(problem.backend.asarray(offset**2) for offset in np.ix_(*box_offsets(problem)))


def hinted_start(problem: Problem) -> Array:
    """`init`, or else an ellipse in the box, or else the object seeds. Never empty."""
    hints = problem.hints
    if hints.init is not None:
        return hints.init
    if hints.box is None:
        return hints.object_seeds
    ellipse = obeying(problem, squared_box_radius(problem) < ELLIPSE_IN_BOX**2)
    holds_centre = problem.complete and hints.background_seeds is None
    return ellipse if holds_centre or ellipse.any() else obeying(problem, problem.counted)
