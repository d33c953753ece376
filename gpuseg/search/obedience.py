"""Whether a mask that was found without the hints already does what they ask."""

import numpy as np

from ..backends.protocol import Array
from ..image.hints import Window, bounds
from ..image.picture import Picture
from ..image.problem import Problem
from ..statistics.measures import measure_figure

SLIPS = 0.05
"""The share of a hint, or of the mask, that may lie on the wrong side."""
SMALL = 1 / 80
"""A thickness, as a share of the side: that of discs a sixteenth as wide."""
LEAST_FILL = 0.4
"""Of a box's or a generous outline's width. A smaller mask is a detail of what was meant."""


def is_obeyed(problem: Problem, mask: Array, is_crowd: bool = False) -> bool:
    hints = problem.hints
    for seeds, side in (hints.object_seeds, mask), (hints.background_seeds, ~mask):
        if seeds is not None and not _lies_in(seeds, side):
            return False
    if hints.box is not None:
        in_box = problem.backend.xp.zeros(problem.shape, bool)
        in_box[hints.box] = True
        # A box around many small objects picks a part of the image, and others may lie beyond it.
        are_small = is_crowd or measure_figure(problem.picture, mask).thickness < SMALL * problem.mean_side
        if not _fills(problem, mask & in_box if are_small else mask, in_box, hints.box):
            return False
    return hints.init is None or _lies_in(hints.init, mask) or _fills(problem, mask, hints.init, None)


def dice(picture: Picture, first: Array, second: Array) -> float:
    backend = picture.backend
    moments = backend.moments(second.astype("float32")[None], first, picture.labels)
    (size, shared), (_, rest) = backend.to_host(moments)[:, 0]
    return float(2 * shared / (size + shared + rest))


def _lies_in(part: Array, whole: Array) -> bool:
    """The test is strict, so that an empty part lies nowhere. A part with just `SLIPS` outside passes."""
    return bool((part & whole).sum() > (1 - SLIPS - 1e-9) * part.sum())


def _fills(problem: Problem, mask: Array, room: Array, box: Window | None) -> bool:
    if not _lies_in(mask, room):
        return False
    boxes = bounds(problem.backend, mask), box or bounds(problem.backend, room)
    own, given = ([side.stop - side.start for side in each] for each in boxes)
    return bool(np.greater_equal(own, np.multiply(LEAST_FILL, given)).all())
