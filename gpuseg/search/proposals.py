"""The default: the models that could explain an image and its hints, and the choice among them."""

import math
from dataclasses import replace

import numpy as np

from ..backends.protocol import Array
from ..engine.progress import Log
from ..engine.settings import Settings
from ..image.problem import Problem
from ..models import AmbiguousRegions, Bhattacharyya, ChanVese, Guided, LocalContrast, Model
from ..models.contrast_fitting import ContrastFit
from ..models.local_contrast import contrast_for
from ..models.starts import shows_pattern
from ..solvers import Convex
from ..statistics.blocks import blocks_of_mixture
from ..statistics.contrast import CONVINCING, best_view
from ..statistics.measures import WHITE_GRAIN, grain, measure_figure
from .attempts import best_attempt
from .obedience import dice, is_obeyed

OVERLAPPING = 0.5
"""A Bhattacharyya distance under which single pixels often lie on the wrong side of any threshold."""
SAME_OBJECT, SAME_MASK = 0.6, 0.97
"""In Dice. A hasty outline of thin strokes scores about 0.7."""
RADIUS_IN_THICKNESSES, RADII_IN_SIDE, LEAST_RADIUS = 4, 16, 3


def choose_model(problem: Problem, settings: Settings, bounded: bool = False) -> Model:
    """With `bounded`, among the models that can be fitted and run by blocks."""
    picture, hints = problem.picture, problem.hints
    if picture.is_constant:
        return Bhattacharyya()
    found = _brightness_candidate(problem)
    if not hints.locate_object:
        return LocalContrast() if found else Bhattacharyya()

    if found is not None:
        draft = found.criterion.start(picture, 1)
        overlap = 0.0 if hints.init is None else dice(hints.init, draft)
        if overlap > SAME_MASK or (found.verdict.agreement > CONVINCING and is_obeyed(problem, draft)):
            return LocalContrast()
        if overlap > SAME_OBJECT and not hints.promise_object:
            return LocalContrast() if bounded else _best_for_outline(problem, settings)
    return Guided() if grain(picture) < WHITE_GRAIN and not bounded else Bhattacharyya()


def _brightness_candidate(problem: Problem) -> ContrastFit | None:
    """None if brightness marks out nothing, or if whole distributions tell more."""
    picture = problem.picture
    is_patterned = problem.foreground == "auto" and shows_pattern(picture)
    # Stripes have strong edges, and are one region.
    if is_patterned and not blocks_of_mixture(picture, picture.intensities.brightness).are_ordered:
        view = best_view(picture) if len(picture.image) > 1 else None
        if view is None or not blocks_of_mixture(picture, view.mixture).are_ordered:
            return None
    found = contrast_for(problem)
    return None if found is None or _spread_tells_more(problem, found) else found


def _spread_tells_more(problem: Problem, found: ContrastFit) -> bool:
    """As in speckle: the Bhattacharyya distance of the sides' noise exceeds that of their means."""
    picture, criterion = problem.picture, found.criterion
    inside = _at_sample(problem, criterion.start(picture, 1))
    values = np.einsum("c,acn->an", criterion.mixture, picture.image_sample.neighbourhoods)
    steps = np.abs(values[1:] - values[0])
    # The median, so that edges do not pass for noise.
    sides = [steps[(inside[0] == side) & (inside[1:] == side) & ~np.isnan(steps)] for side in (1, 0)]
    if min(map(len, sides)) < 30 or criterion.lighting != "even":
        return False
    first, second = (np.median(side) / 0.954 + 1e-6 for side in sides)
    of_means = found.contrast**2 / (4 * (first**2 + second**2))
    of_spreads = math.log((first**2 + second**2) / (2 * first * second)) / 2
    return bool(of_means < min(of_spreads, 2 * OVERLAPPING))


def _at_sample(problem: Problem, mask: Array) -> Array:
    return problem.picture.sample(mask.astype("float32")[None]).neighbourhoods[:, 0]


def _best_for_outline(problem: Problem, settings: Settings) -> Model:
    """The local models can use an outline where the light has washed an edge out. The score decides."""
    picture, view = problem.picture, best_view(problem.picture)
    assert view is not None
    thickness = measure_figure(picture, problem.hints.init).thickness
    radius = round(
        max(min(RADIUS_IN_THICKNESSES * thickness, problem.mean_side / RADII_IN_SIDE), LEAST_RADIUS)
    )

    def agreement(model: Model) -> float:
        candidate = best_attempt(problem, model, replace(settings, solver=Convex()), Log())
        inside = candidate and view.excerpt.of(candidate.mask.astype("float32"))
        return 0.0 if inside is None else abs(view.edges.judge(inside).agreement)

    return max([LocalContrast(), ChanVese(radius), AmbiguousRegions()], key=agreement)
