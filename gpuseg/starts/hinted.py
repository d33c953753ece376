"""The mask that a hint stands for before the image is looked at."""

from ..backends.protocol import Array
from ..image.problem import Problem
from ..statistics.sides import obeying, squared_box_radius

ELLIPSE_IN_BOX = 0.9


def hinted_start(problem: Problem) -> Array:
    """`init`, or else an ellipse in the box, or else the object seeds. Never empty."""
    hints = problem.hints
    if hints.init is not None:
        return hints.init
    if hints.box is None:
        return hints.object_seeds
    ellipse = obeying(problem, squared_box_radius(problem) < ELLIPSE_IN_BOX**2)
    return ellipse if ellipse.any() else obeying(problem, problem.counted)
