"""The mask that a hint stands for before the image is looked at."""

import numpy as np

from ..backends.protocol import Array
from ..hints import Window
from ..problem import Problem
from ..sides import obeying

ELLIPSE_IN_BOX = 0.9


def hinted_start(problem: Problem) -> Array:
    """`init`, or else an ellipse in the box, or else the object seeds. Never empty."""
    hints = problem.hints
    if hints.init is not None:
        return hints.init
    if hints.box is None:
        return hints.object_seeds
    ellipse = obeying(problem, _ellipse(problem, hints.box))
    return ellipse if ellipse.any() else obeying(problem, problem.counted)


def _ellipse(problem: Problem, box: Window) -> Array:
    radii = (
        (np.arange(size, dtype=np.float32) - (side.start + side.stop - 1) / 2)
        / ((side.stop - side.start) / 2)
        for side, size in zip(box, problem.shape, strict=True)
    )
    return sum(problem.backend.asarray(radius**2) for radius in np.ix_(*radii)) < ELLIPSE_IN_BOX**2
