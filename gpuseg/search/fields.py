"""Whether a hint only points into a field of things that contrast finds, or singles out one object."""

from collections.abc import Sequence

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.picture import Picture
from ..image.problem import Problem
from ..models.contrast_fitting import ContrastFit
from ..statistics.contrast import CONVINCING
from ..statistics.debris import is_in_few_pieces
from ..statistics.figures import ROUND, convexity
from ..statistics.measures import WHITE_GRAIN, grain
from ..statistics.sides import box_offsets
from ..statistics.views import PLAUSIBLE, view_of
from .confidence import confidence_in_contrast
from .obedience import is_obeyed

SURE = 0.65
"""The confidence of an answer that stands as it is, if it obeys the hints."""
MOST_CLUTTER = 0.1
"""Amid more, a hint may well mean something other than the brightest or the darkest."""
NEEDED_AGREEMENTS = {0.12: PLAUSIBLE, 0.25: 0.75}
"""In a box whose `_departure` is under each key. A photograph's parts agree by up to 0.75."""


def is_cluttered_box(problem: Problem) -> bool:
    """A first look, which spares a photograph the search."""
    picture = problem.picture
    if problem.hints.box is None or _departure(problem) < max(NEEDED_AGREEMENTS):
        return False
    view = view_of(picture, picture.intensities.brightness, 1)
    return (view.as_crowd or view).verdict().agreement < CONVINCING and grain(picture) < WHITE_GRAIN


def stands_despite_hints(problem: Problem, found: ContrastFit, draft: Array) -> bool:
    """Whether it obeys them, and is either sure and on a plain ground, or a field of many things."""
    picture, hints = problem.picture, problem.hints
    may_be_field = hints.init is None and not found.criterion.inverted
    if may_be_field and hints.box is not None and _is_box_on_field(problem, found):
        return is_obeyed(problem, draft, is_crowd=True)
    if confidence_in_contrast(found) > SURE:
        is_crowd = _is_crowd(picture, found)
        # In a crowd the ground is all rims, which pass for clutter.
        if found.clutter < MOST_CLUTTER or is_crowd:
            return is_obeyed(problem, draft, is_crowd)
    if not may_be_field or hints.box is not None or found.agreement <= CONVINCING:
        return False
    return is_obeyed(problem, draft) and not is_in_few_pieces(picture, draft)


def _is_box_on_field(problem: Problem, found: ContrastFit) -> bool:
    departure = _departure(problem)
    return any(departure < most and found.agreement > least for most, least in NEEDED_AGREEMENTS.items())


def _is_crowd(picture: Picture, found: ContrastFit) -> bool:
    view = found.criterion.view(picture)
    return (
        not view.outlines_broad_things(None)
        and found.criterion.sign * convexity(view.as_crowd or view) > ROUND
    )


def _departure(problem: Problem) -> float:
    """Kolmogorov's distance between the middle of the box and its margin, in the channel where it is most."""
    if _departure not in problem.measurements:
        problem.measurements[_departure] = _measure_departure(problem.picture, box_offsets(problem))
    return float(problem.measurements[_departure])


def _measure_departure(picture: Picture, along_axes: Sequence[HostArray]) -> float:
    values = picture.image_sample.neighbourhoods[0]
    offsets = np.array(list(map(np.take, along_axes, picture.sampled_places)))
    known = ~np.isnan(values[0])
    parts = [known & each for each in ((offsets**2).sum(0) < 1 / 2, (abs(offsets) > 1).any(0))]
    if not all(part.any() for part in parts):
        return 1.0
    levels = np.sort(values[:, ::8])  # In order, they are found sooner.
    middle, margin = (
        np.array(list(map(np.searchsorted, np.sort(values.compress(part, 1)), levels))) / part.sum()
        for part in parts
    )
    return float(abs(middle - margin).max())
