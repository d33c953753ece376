"""Fitting `LocalContrast`: the side, and the second looks past what drowns the objects' edges."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture, measured_once
from ..statistics.agreement import DIMMEST
from ..statistics.caps import capped_view
from ..statistics.choice import best_view
from ..statistics.contrast import FEWEST_CELLS, SETTLED, best_under
from ..statistics.cuts import Cut, first_cut
from ..statistics.debris import has_other_outlines, is_in_few_pieces, outweigh, shows_more_beside
from ..statistics.figures import lead
from ..statistics.halos import find_halos
from ..statistics.remainders import SKIRT, beyond_strongest, crowd_beside, fainter_beside, many_beside
from ..statistics.stains import is_counterstained, view_of_nuclei
from ..statistics.steps import find_steps, stepped_view
from ..statistics.views import CLEAR, LEAST_SHARE, PLAUSIBLE, View, view_of
from .contrast_criterion import ContrastCriterion
from .contrast_drafts import Judged, heights
from .contrast_judging import best_light
from .contrast_plateaus import edge_share_of_plateaus
from .contrast_pockets import with_pockets
from .contrast_prices import boundary_prices, typical_contrast, white_noise
from .energy import Price

LEAST_GROUND = 0.25
"""Of the image. A threshold that leaves less has cut off a third phase, on the ground's other side."""
OTHER_SIDE = 0.7
"""A side has objects of its own if they score this share of the other's."""


@dataclass(frozen=True)
class ContrastFit:
    criterion: ContrastCriterion
    prices: tuple[Price, ...]
    inertia: float
    agreement: float
    significance: float
    """As `View.significance`."""
    clutter: float
    """How far the ground departs from the light beyond its noise, as a share of the contrast."""
    is_speckled: bool
    is_evenly_lit: bool
    """But for patches, which may be the objects' own speckle."""
    holds_parts: bool
    """Whether the strongest edges are those of the objects' rims or spots."""
    lead: float = 1.0
    """How plainly the objects are this side, and not the other."""


@measured_once
def fit_contrast(picture: Picture, sign: int | None) -> ContrastFit | None:
    """For objects that are brighter (1) or darker (-1), or else for those that stand out from the border."""
    if sign is None:
        found = _fit_best_view(picture)
        return found and _filled(picture, _past_debris(picture, found.criterion) or found)
    plain = fit_contrast(picture, None)
    if plain is None or plain.criterion.sign == sign:
        return plain
    # Either a third phase on the ground's other side is meant, or the ground itself.
    ground = replace(plain, criterion=replace(plain.criterion, inverted=True))
    other = _fit_other_side(picture, plain, sign)
    return _filled(picture, other) if other else ground


def _filled(picture: Picture, found: ContrastFit) -> ContrastFit:
    return replace(found, criterion=with_pockets(picture, found.criterion))


def _fit_best_view(picture: Picture) -> ContrastFit | None:
    if (view := best_view(picture)) is None:
        return None
    halos = find_halos(picture) if view.mixture == picture.intensities.brightness else None
    if halos and halos.are_strong and (own := best_under(picture, "edgeless", halos.sign)):
        return _fit_side(picture, own, halos.sign, is_named=True)
    found = _fit_leading_side(picture, view)
    if found.agreement < SETTLED and view.as_crowd:
        found = max(found, _fit_leading_side(picture, view.as_crowd), key=lambda each: each.agreement)
    return _in_counterstain(picture, found) or _on_terraces(picture, found.criterion) or found


def _in_counterstain(picture: Picture, first: ContrastFit) -> ContrastFit | None:
    """Its dark things, if its gaps or an odd hue came first, and they make objects of their own."""
    is_dark = first.criterion.sign < 0 and first.criterion.mixture == picture.intensities.brightness
    if is_dark or first.agreement > SETTLED or not (darkest := view_of_nuclei(picture, first.criterion.cell)):
        return None
    found = _fit_side(picture, darkest, -1, is_named=True)
    return found if found.agreement > OTHER_SIDE * first.agreement else None


def _past_debris(picture: Picture, first: ContrastCriterion) -> ContrastFit | None:
    """If the whole search, without the little that it found first, finds much more."""
    if 1 - first.ground.share > LEAST_SHARE:
        return None
    own = first.view(picture)
    grey = view_of(picture, picture.intensities.brightness, first.cell, first.trend_kind)
    faces = own.faces_at(own.profile.bin_of(own.ground_level + first.sign * first.floor))
    if not has_other_outlines(grey, faces):
        return None
    debris = first.start(picture, 1)
    if not shows_more_beside(picture, grey, debris, LEAST_GROUND) or not is_in_few_pieces(picture, debris):
        return None
    skirt = picture.near(debris, picture.factors(SKIRT * first.cell))
    with picture.without(skirt) as rest:
        found = _fit_best_view(rest)
        if found is None or not outweigh(picture, rest, found.criterion.start(rest, 1), debris, skirt):
            return None
    # On the other side it stays out of the mask, though it may be what the caller wants.
    return found if found.criterion.sign == first.sign else replace(found, lead=0.0)


def _fit_other_side(picture: Picture, plain: ContrastFit, sign: int) -> ContrastFit | None:
    """If it has objects of its own."""
    view, leader = best_view(picture, sign), best_view(picture)
    if view and sign > 0 and is_counterstained(picture):  # Other mixtures would join its nuclei to its gaps.
        view = view_of(picture, picture.intensities.brightness, view.cell)
    if view is None or leader is None:
        view = view_of(picture, plain.criterion.mixture, 1)
        crowd = crowd_beside(view, -sign, first_cut(picture, view, -sign, LEAST_GROUND))
        return _fit_side(picture, crowd, sign, is_named=False) if crowd else None
    other = _fit_side(picture, view, sign, is_named=True)
    # Few objects agree poorly where the other side's many edges count, however clear their own are.
    own, leading = view.verdict(sign), leader.verdict(-sign)
    is_clearer = own.clarity > leading.clarity or math.prod(own) > math.prod(leading)
    if not is_clearer and other.agreement <= OTHER_SIDE * plain.agreement:
        return None
    stepped = _on_terraces(picture, other.criterion)
    return stepped if stepped and stepped.criterion.sign == sign else other


def _on_terraces(picture: Picture, plain: ContrastCriterion) -> ContrastFit | None:
    """If what a criterion outlines is one terrace of the ground, and the things on them convince."""
    view = plain.view(picture)
    if (steps := find_steps(view, heights(view, plain), plain.floor, plain.sign)) is None:
        return None
    view = stepped_view(picture, view, steps)
    if view.verdict(steps.sign).clarity < CLEAR:
        return None
    found = _fit_side(picture, view, steps.sign, is_named=False)
    return found if found.agreement > PLAUSIBLE else None


def _fit_leading_side(picture: Picture, view: View) -> ContrastFit:
    margin = lead(view)
    return replace(_fit_side(picture, view, 1 if margin >= 0 else -1, is_named=False), lead=abs(margin))


def _fit_side(picture: Picture, view: View, sign: int, is_named: bool) -> ContrastFit:
    cut = first_cut(picture, view, sign, 0.5 if is_named else LEAST_GROUND)
    # Another view would bring back the steps or the debris that this one has left out.
    is_plain = view is view_of(picture, view.mixture, view.cell, view.trend_kind)
    winner, noise, is_evenly_lit = best_light(picture, view, sign, cut)
    if is_plain:
        held = heights(view, winner.criterion) > winner.criterion.floor
        if capped := capped_view(picture, view, sign, cut, winner.score, held):
            return _fit_side(picture, capped, sign, is_named)
    if rest := beyond_strongest(view, sign, cut, winner.criterion.lowest_floor):
        return _fit_side(picture, rest, sign, is_named)
    for other, highest in _second_looks(picture, view, sign, cut, winner, noise) if is_plain else ():
        found = _fit_side(picture, other, sign, is_named)
        # A haze has a long tail too, but no edges.
        if found.criterion.lowest_floor < highest and found.agreement > PLAUSIBLE:
            return found

    (criterion, profile, score), white = winner, white_noise(view, noise)
    median = criterion.edge_share * typical_contrast(profile, criterion, 0.5)
    criterion = replace(criterion, usual=cut.height if cut.holds_parts else median)
    prices, inertia = boundary_prices(view, profile, criterion, white)
    # The edges of lines and letters would pass for their noise.
    are_lines = view.cell == 1 and view.verdict(sign).agreement > SETTLED
    finest = view_of(picture, view.mixture, 1, view.trend_kind)
    noisy = finest if finest.has_wide_edges(sign) else view  # On coarse cells, those would too.
    return ContrastFit(
        replace(criterion, edge_share=max(criterion.edge_share, edge_share_of_plateaus(view, winner))),
        prices,
        inertia,
        score,
        view.significance(sign if is_named else None),
        _clutter(view, criterion, white) / typical_contrast(profile, criterion),
        not are_lines and noisy.is_speckled(sign, cut.base + cut.height, cut.thickness),
        is_evenly_lit,
        cut.holds_parts,
    )


def _second_looks(
    picture: Picture, view: View, sign: int, cut: Cut, winner: Judged, noise: HostArray
) -> Iterator[tuple[View, float]]:
    """Views that could show dimmer objects, each with the floor that it has to get under."""
    floor, dimmest = winner.criterion.lowest_floor, DIMMEST * noise.mean()
    is_light = winner.criterion.lighting == "smooth" and winner.score > SETTLED and not cut.outlines_little
    if not is_light and (rest := many_beside(picture, view, sign, cut, floor)):
        yield rest, max(floor, cut.height / 2)  # This floor may stand on the crowd, and the next will not.
    if view.cell == 1 and winner.criterion.floor < dimmest and picture.mean_side >= 2 * FEWEST_CELLS:
        coarser = view_of(picture, view.mixture, 2, view.trend_kind)  # The scale suited the clearest objects.
        if coarser.verdict().clarity > CLEAR:
            yield coarser, 3 * dimmest
    if rest := fainter_beside(picture, view, sign, cut, floor):
        yield rest, floor


def _clutter(view: View, criterion: ContrastCriterion, noise: float) -> float:
    assert criterion.light is not None
    rest, gain = heights(view, criterion), criterion.gain(criterion.light).levels
    patch = math.prod(view.excerpt.factors) * 2**view.excerpt.image.dimensions
    excess = (np.square(rest) - np.square(noise / gain) / patch)[rest < criterion.floor]
    return math.sqrt(max(excess.sum() / max(len(excess), 1), 0))
