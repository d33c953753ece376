"""Fitting `LocalContrast`: each side, each kind of light and every floor is a candidate for the one score."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Evenness, HostArray
from ..image.picture import Picture, measured_once
from ..image.summaries import BIN_CENTRES, BIN_EDGES, Sample, middle
from ..statistics.agreement import Edges, Profile, Verdict, gradient_noise, white_gains
from ..statistics.contrast import CONVINCING, FEWEST_CELLS, View, best_view, view_of
from ..statistics.excerpts import blurred
from ..statistics.light import NARROW, WIDE, Ground
from .contrast_criterion import EDGE_SHARE, ContrastCriterion, Peaks, even_light

LEAST_GROUND = 0.25
"""Of the image. A threshold that leaves less has cut off a third phase, on the ground's other side."""
MARGIN = 0.4
"""Of the way from the ground to the threshold. Beyond it, a point tells nothing of the light."""
KNEES = {1: 0.1, -1: 2.0}
"""Objects higher than this many thresholds all weigh alike in the score.

Things that shine differ by decades. Things that absorb are at most black, and faint ones are mostly stains.
"""
LEAST_KNEE = 4.0
"""In deviations of the ground, whose ripples would otherwise weigh as much as the objects."""
DIMMEST = 6.0
"""In deviations of the gradient's noise: the step whose edge only just stands out."""
CREST = 1.4
"""Of an object's height. Toward it, edges count less, since they are the object's texture."""
REACH_IN_THICKNESSES = 3
"""Patchy light is wider than the objects. A disc's radius is 2.5 thicknesses."""
SETTLED = 0.85
"""A first cut that agrees so well leaves nothing for patchy light to explain."""
UNEVEN_HANDICAP = 1.02
"""Light that is free to vary can also follow the objects, so it must do better."""
TIE = 0.99
"""The floor lies amid those that score this share of the best."""
NOISE_PRICE = 2.0
"""In nats, as a log likelihood ratio would have it: this times the noise's variance over the contrast."""
FAINT_PRICES = {2: 1.5, 3: 0.7}
"""In deviations of the noise. No more is needed to keep noise from paying for a boundary."""
MOST_CORRELATED = 1.25
"""The noise that is priced is at most this many mean steps between neighbours."""
LEAST_PRICE = 0.05
"""Of the contrast."""
MOST_PRICE = 0.5
"""Of what the objects gain for each face, so that the price cannot erase what the score has chosen."""
OTHER_SIDE = 0.7
"""The side that the caller names has objects of its own if they score this share of the other's."""


@dataclass(frozen=True)
class ContrastFit:
    criterion: ContrastCriterion
    price: float
    contrast: float
    """A typical object's height above the light."""
    agreement: float
    significance: float
    """As `View.significance`."""
    clutter: float
    """How far the ground departs from the light beyond its noise, as a share of the contrast."""
    is_speckled: bool


@measured_once
def fit_contrast(picture: Picture, sign: int | None) -> ContrastFit | None:
    """For objects that are brighter (1) or darker (-1), or else for those that stand out from the border."""
    if sign is None:
        view = best_view(picture)
        strengths = view and view.profile.inflow * np.diff(BIN_EDGES) @ np.sign(BIN_CENTRES)
        return view and _fit_side(picture, view, 1 if strengths >= 0 else -1, LEAST_GROUND)
    plain = fit_contrast(picture, None)
    if plain is None or plain.criterion.sign == sign:
        return plain
    # Either a third phase on the ground's other side is meant, or the ground itself.
    view = best_view(picture, sign)
    other = view and _fit_side(picture, view, sign, 0.5)
    if other and other.agreement > OTHER_SIDE * plain.agreement:
        return other
    return replace(plain, criterion=replace(plain.criterion, inverted=True))


def _fit_side(picture: Picture, view: View, sign: int, least_ground: float) -> ContrastFit:
    grid, cut = view.excerpt.pixels, _first_cut(view, sign, least_ground)
    drafts = [_Draft.of(view, criterion) for criterion in _lightings(view, sign, cut)]

    # All are judged by the same edges, above the noise of the ground alone.
    noise = gradient_noise(grid, view.sample, view.still, sign * view.sample.neighbourhoods[0, 1] < cut.base)
    usual = next(draft for draft in reversed(drafts) if draft.criterion.lighting != "patchy")
    rest = _rest(view, usual.criterion)
    ripple = -middle(rest[rest <= 0]) / 0.675 if (rest <= 0).any() else 0.0
    knee = max(KNEES[sign] * cut.height, LEAST_KNEE * ripple)
    evenness = Evenness(
        usual.thresholds, EDGE_SHARE * knee, MARGIN * min(cut.height, knee), CREST / EDGE_SHARE
    )
    edges = Edges.of(grid, blurred(grid, usual.smooth), noise, evenness)
    profiles = edges.profiles(*((draft.smooth, draft.thresholds) for draft in drafts))
    floors = [_best_floor(profile) for profile in profiles]
    scores = [profile.at(floor).agreement for profile, floor in zip(profiles, floors, strict=True)]
    winner = np.argmax([scores[0] * UNEVEN_HANDICAP, *scores[1:]])
    if view.cell == 1 and floors[winner] < DIMMEST * noise.mean() and picture.mean_side >= 2 * FEWEST_CELLS:
        # The scale was chosen for the clearest objects, and the dimmest need a coarser one.
        return _fit_side(picture, view_of(picture, view.mixture, 2), sign, least_ground)

    criterion, white = replace(drafts[winner].criterion, floor=floors[winner]), _white_noise(view, noise)
    price, contrast = _price_and_contrast(view, profiles[winner], criterion.floor, white)
    rest = _rest(view, criterion)
    spread = np.square(rest[rest < criterion.floor]).sum() / max((rest < criterion.floor).sum(), 1)
    clutter = math.sqrt(max(spread - white**2 / math.prod(view.excerpt.factors) / 2**grid.dimensions, 0))
    significance = view.significance(None if least_ground == LEAST_GROUND else sign)
    return ContrastFit(
        criterion,
        price,
        contrast,
        scores[winner],
        significance,
        clutter / contrast,
        view.is_speckled(sign, cut.base + cut.height),
    )


def _rest(view: View, criterion: ContrastCriterion) -> HostArray:
    """The lattice's heights above the light."""
    assert criterion.light is not None
    return criterion.sign * view.lattice.levels - criterion.light.levels


class _Draft(NamedTuple):
    """A criterion that lacks only its floor, and what it makes of the excerpt."""

    criterion: ContrastCriterion
    smooth: Array
    thresholds: Array

    @classmethod
    def of(cls, view: View, criterion: ContrastCriterion) -> "_Draft":
        grid, light = view.excerpt.pixels, criterion.light
        assert light is not None
        peaks = Peaks.of(grid, light.subtract(grid.backend, view.values, criterion.sign, view.excerpt.places))
        return cls(criterion, peaks.smooth, peaks.thresholds())


class _Cut(NamedTuple):
    """What the best plain threshold shows."""

    base: float
    """The ground's level."""
    height: float
    """The threshold's, above that."""
    ground_share: float
    thickness: float
    """The objects', in pixels."""
    verdict: Verdict


def _first_cut(view: View, sign: int, least_ground: float) -> _Cut:
    profile, levels = view.profile, sign * (view.lattice.levels - view.trend)
    levels = np.sort(levels[~np.isnan(levels)])
    cuts = sign * profile.thresholds
    best = np.where(cuts > levels[int(least_ground * len(levels))], profile.agreement, -np.inf).argmax()
    below = levels[: max(np.searchsorted(levels, cuts[best]), 1)]
    base = below[len(below) // 2]
    inside = profile.values.counts[sign * BIN_CENTRES > cuts[best]].sum()
    thickness = view.cell * inside / max(profile.boundary[best], 1)
    return _Cut(
        base,
        max(cuts[best] - base, 1e-4),
        len(below) / len(levels),
        thickness,
        profile.at(profile.thresholds[best]),
    )


def _lightings(view: View, sign: int, cut: _Cut) -> Iterator[ContrastCriterion]:
    """Even light, and the others that could make a difference."""
    levels, ground = sign * view.lattice.levels, Ground(cut.ground_share, MARGIN * cut.height, NARROW)
    level = ground.even(levels)
    even = ContrastCriterion(view.mixture, sign, view.cell, "even", level, ground, floor=0)
    yield replace(even, light=even_light(level, levels.ndim))
    smooth = np.full(levels.shape, level)
    if not ground.is_even(levels - level):
        smooth = ground.smooth(levels, sign * view.trend)
        yield replace(even, lighting="smooth", light=view.lattice.at(smooth))
    reach = max(REACH_IN_THICKNESSES * cut.thickness / view.excerpt.image.mean_side, NARROW)
    # A poor first cut may have outlined a stain, and not the objects.
    for each in {reach, NARROW} if cut.verdict.agreement < CONVINCING else {reach}:
        if each < WIDE and cut.verdict.agreement < SETTLED:
            patchy = replace(ground, reach=each)
            yield replace(
                even, lighting="patchy", ground=patchy, light=view.lattice.at(patchy.patchy(levels, smooth))
            )


def _white_noise(view: View, noise: HostArray) -> float:
    """The deviation of white noise in pixels that would give this noise in the view's gradient."""
    white = math.sqrt(np.square(noise).sum() / np.square(white_gains(view.excerpt.pixels)[1]).sum())
    # In a crowd the ground's slopes are the objects' tails, which the steps between pixels hardly notice.
    steps = Sample(view.sample.neighbourhoods[:, :1]).steps
    return min(white, MOST_CORRELATED * steps.mean) * math.sqrt(math.prod(view.excerpt.factors))


def _best_floor(profile: Profile) -> float:
    scores = np.where(profile.thresholds > 0, profile.agreement, -np.inf)
    best = profile.thresholds[scores >= min(TIE * scores.max(), scores.max())]
    return float(best[0] + best[-1]) / 2


def _price_and_contrast(view: View, profile: Profile, floor: float, noise: float) -> tuple[float, float]:
    counts = profile.values.counts * (floor < BIN_CENTRES)
    if not counts.any():
        return floor, floor
    contrast = max(BIN_CENTRES[(4 * counts.cumsum() >= 3 * counts.sum()).argmax()], floor / EDGE_SHARE)
    gain = counts @ np.minimum(BIN_CENTRES - floor, (1 - EDGE_SHARE) * BIN_CENTRES)
    most = MOST_PRICE * view.cell * gain / max(profile.boundary[profile.index(floor)], 1)
    wanted = max(
        noise * min(NOISE_PRICE * noise / contrast, FAINT_PRICES[view.excerpt.image.dimensions]),
        LEAST_PRICE * contrast,
    )
    return float(min(wanted, most)), float(contrast)
