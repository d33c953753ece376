"""Fitting `LocalContrast`: each side, each kind of light and every floor is a candidate for the one score."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Evenness
from ..image.picture import Picture, measured_once
from ..image.summaries import BIN_CENTRES, BIN_EDGES, Sample
from ..statistics.agreement import Edges, Profile, Verdict, gradient_noise, white_gains
from ..statistics.contrast import View, best_view
from ..statistics.excerpts import blurred
from ..statistics.light import NARROW, Ground, Light, Lighting
from .contrast_criterion import EDGE_SHARE, ContrastCriterion, Peaks, even_light

LEAST_GROUND = 0.25
"""Of the image. A threshold that leaves less has cut off a third phase, on the ground's other side."""
MARGIN = 0.4
"""Of the way from the ground to the threshold. Beyond it, a point tells nothing of the light."""
KNEES = {1: 0.1, -1: 2.0}
"""Objects higher than this many thresholds all weigh alike in the score.

Things that shine differ by decades. Things that absorb are at most black, and faint ones are mostly stains.
"""
CREST = 1.2
"""Of an object's height. Toward it, edges count less, since they are the object's texture."""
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
    verdict: Verdict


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
    if other and other.verdict.agreement > OTHER_SIDE * plain.verdict.agreement:
        return other
    return replace(plain, criterion=replace(plain.criterion, inverted=True))


def _fit_side(picture: Picture, view: View, sign: int, least_ground: float) -> ContrastFit:
    grid, backend = view.excerpt.pixels, picture.backend
    base, half, share, thickness, clarity = _first_cut(view, sign, least_ground)
    ground = Ground(share, MARGIN * half)
    lights = dict(_lights(view, sign, ground, thickness < NARROW * picture.mean_side))
    peaks = {
        kind: Peaks.of(grid, light.subtract(backend, view.values, sign, view.excerpt.places))
        for kind, light in lights.items()
    }
    thresholds = {kind: each.thresholds() for kind, each in peaks.items()}

    # All are judged by the same edges, above the noise of the ground alone.
    noise = gradient_noise(
        grid, view.sample, view.still, among=sign * view.sample.neighbourhoods[0, 1] < base
    )
    judging: Lighting = "smooth" if "smooth" in lights else "even"
    knee = KNEES[sign] * half
    evenness = Evenness(thresholds[judging], EDGE_SHARE * knee, MARGIN * min(half, knee), CREST / EDGE_SHARE)
    edges = Edges.of(grid, blurred(grid, peaks[judging].smooth), noise, evenness)
    profiles = dict(
        zip(lights, edges.profiles(*((peaks[kind].smooth, thresholds[kind]) for kind in lights)), strict=True)
    )
    floors = {kind: _best_floor(profile) for kind, profile in profiles.items()}
    kind = max(lights, key=lambda kind: profiles[kind].at(floors[kind]).agreement / (1 if kind == "even" else UNEVEN_HANDICAP))

    level, floor = float(lights["even"].levels.item()), floors[kind]
    criterion = ContrastCriterion(
        view.mixture, sign, view.cell, kind, level, ground, floor, light=lights[kind]
    )
    white = np.sqrt(np.square(noise).sum() / np.square(white_gains(grid)[1]).sum())
    # In a crowd the ground's slopes are the objects' tails, which the steps between pixels hardly notice.
    steps = Sample(view.sample.neighbourhoods[:, :1]).steps
    white = min(white, MOST_CORRELATED * steps.mean) * math.sqrt(math.prod(view.excerpt.factors))
    verdict = Verdict(profiles[kind].at(floor).agreement, clarity)
    return ContrastFit(criterion, *_price_and_contrast(profiles[kind], floor, white, view.cell, grid.dimensions), verdict)


class _Cut(NamedTuple):
    """What the best plain threshold shows."""

    base: float
    """The ground's level."""
    height: float
    """The threshold's, above that."""
    ground_share: float
    thickness: float
    """The objects', in pixels."""
    clarity: float


def _first_cut(view: View, sign: int, least_ground: float) -> _Cut:
    profile, levels = view.profile, sign * (view.lattice.levels - view.trend)
    levels = np.sort(levels[~np.isnan(levels)])
    cuts = sign * profile.thresholds
    best = np.where(cuts > levels[int(least_ground * len(levels))], profile.agreement, -np.inf).argmax()
    below = levels[: max(np.searchsorted(levels, cuts[best]), 1)]
    base = below[len(below) // 2]
    inside = profile.values.counts[sign * BIN_CENTRES > cuts[best]].sum()
    thickness = view.cell * inside / max(profile.boundary[best], 1)
    return _Cut(base, max(cuts[best] - base, 1e-4), len(below) / len(levels), thickness, profile.clarity[best])


def _lights(
    view: View, sign: int, ground: Ground, objects_are_thin: bool
) -> Iterator[tuple[Lighting, Light]]:
    """Those that differ enough to matter."""
    levels = sign * view.lattice.levels
    level, smooth = ground.even(levels), ground.smooth(levels, sign * view.trend)
    yield "even", even_light(level, levels.ndim)
    if np.abs(smooth - level).max() > MARGIN * ground.margin:
        yield "smooth", view.lattice.at(smooth)
    if objects_are_thin:
        yield "patchy", view.lattice.at(ground.patchy(levels, smooth))


def _best_floor(profile: Profile) -> float:
    scores = np.where(profile.thresholds > 0, profile.agreement, -np.inf)
    best = profile.thresholds[scores >= min(TIE * scores.max(), scores.max())]
    return float(best[0] + best[-1]) / 2


def _price_and_contrast(profile: Profile, floor: float, noise: float, cell: int, dimensions: int) -> tuple[float, float]:
    counts = profile.values.counts * (floor < BIN_CENTRES)
    if not counts.any():
        return floor, floor
    contrast = max(BIN_CENTRES[(4 * counts.cumsum() >= 3 * counts.sum()).argmax()], floor / EDGE_SHARE)
    gain = counts @ np.minimum(BIN_CENTRES - floor, (1 - EDGE_SHARE) * BIN_CENTRES)
    most = MOST_PRICE * cell * gain / max(profile.boundary[profile.index(floor)], 1)
    wanted = max(noise * min(NOISE_PRICE * noise / contrast, FAINT_PRICES[dimensions]), LEAST_PRICE * contrast)
    return float(min(wanted, most)), float(contrast)
