"""Where an image shows contrast: in which mixture of its channels, and at what scale."""

import math
from collections.abc import Iterator

import numpy as np

from ..image.picture import Picture, measured_once, mixed
from .agreement import Verdict
from .blocks import BLOCK_SIDE, blocks_of_mixture, measure_blocks
from .light import Trend
from .measures import WHITE_GRAIN, grain, measure_steps, neighbours_agree
from .mixtures import joint_mixture, mixtures
from .mottle import WIDEST, Law, Mottle, law_around, measure_mottle, mottle_at
from .tails import stands_out
from .views import CLEAR, View, view_of

CONVINCING = 0.7
"""An agreement that ends the search through the mixtures."""
SETTLED = 0.85
"""An agreement that leaves nothing for patchy light or mottle to explain."""
SPECK = 1 / 3
"""The thickness of a speck of mottle, as a share of its side."""
LEAST_FILL = 0.25
"""Of a pattern's region, by its stripes or spots. Sparser marks are objects on a haze."""
HANDICAP = 1.2
"""A coarser scale or a lesser mixture must be better by this factor."""
MERGED = 4
"""Smoothing a noisy outline shortens it by less than this factor."""
FEWEST_CELLS = 16
"""Along the mean side, for a scale to be tried."""
FEWEST_FOR_EDGES = 64
"""Likewise, for the lattice to tell edges from light."""
LONG_TAILS = 1.8
"""The mean squared step over the squared mean step: pi / 2 in Gaussian noise, and 2 in exponential."""
IN_LONG_TAILS = 4
"""The significance that edges need there."""
AMPLE_SIDE = 200
"""A smaller square gives noise fewer chances, and objects less outline to prove themselves by."""
MOSTLY_NOISE = 0.7
"""Of `grain`."""


@measured_once
def best_under(picture: Picture, kind: Trend, sign: int | None) -> View | None:
    """Of the views with that kind of trend, if brightness marks out an object in any."""
    best, best_merit = None, -np.inf
    for mixture in _mixtures(picture):
        # A lesser mixture has to win at the leader's scale, since all look simpler from afar.
        cells = [cell for cell in cells_for(picture, kind) if best is None or cell <= best.cell]
        needed = _needed_significance(picture, mixture)
        if needed == 1:
            needed = np.clip(math.sqrt(math.prod(picture.shape)) / AMPLE_SIDE, 1 / 2, 1)
        for cell in cells:
            view = view_of(picture, mixture, cell, kind)
            if _has_merged(best, view, sign):
                break
            crowd = view.as_crowd if best is None else None
            if crowd and (view.significance(sign) <= needed or _shows_only_speckle(picture, view, sign)):
                view = crowd
            agreement, clarity = view.verdict(sign)
            if crowd and crowd.verdict(sign).agreement > CONVINCING:
                clarity = crowd.verdict(sign).clarity  # Its edges only seemed faint beside one another.
            merit = merit_of(Verdict(agreement, clarity))
            is_too_fine = best and best.mixture == mixture and best.has_wide_edges(sign)
            handicap = 1 if is_too_fine else HANDICAP
            if merit > handicap * best_merit and _is_beyond_noise(picture, view, sign, needed):
                if _shows_only_speckle(picture, view, sign) or _is_slight_beside(best, view, sign):
                    continue
                best, best_merit = view, merit
            # Clear edges that agree poorly may be an object's own speckle, too wide, or cut up by strips.
            may_improve = grain(picture) >= WHITE_GRAIN or view.excerpt.has_cuts or view.has_wide_edges(sign)
            if clarity > CLEAR and (agreement > CONVINCING or not may_improve):
                break
        if best is not None and best.verdict(sign).agreement > CONVINCING:
            break
    return best or (_view_without_trend(picture, sign) if kind == "quadratic" else None)


def merit_of(verdict: Verdict) -> float:
    """What ranks the scales. Clarity counts until it is enough."""
    return verdict.agreement * min(verdict.clarity, CLEAR * HANDICAP)


def _is_beyond_noise(picture: Picture, view: View, sign: int | None, needed: float) -> bool:
    """By its edges, or else by its heights. An edgeless trend leaves a tail of its own in those."""
    if view.significance(sign) > needed:
        return True
    return needed < IN_LONG_TAILS and view.trend_kind == "quadratic" and stands_out(picture, view, sign)


def _has_merged(finer: View | None, view: View, sign: int | None) -> bool:
    """Whether a coarser view has lost most of the outline that convinced on a finer one."""
    if finer is None or finer.mixture != view.mixture or finer.verdict(sign).agreement < CONVINCING:
        return False
    return MERGED * view.outline(sign) < finer.outline(sign)


def _is_slight_beside(leader: View | None, view: View, sign: int | None) -> bool:
    """A mixture that shows only coloured dust, or the tint of JPEG's blocks, may agree with it perfectly."""
    if leader is None or leader.mixture == view.mixture:
        return False
    return view.area(sign) < leader.area(sign) / 4 or view.steepness(sign) < leader.steepness(sign) / 5


def cells_for(picture: Picture, kind: Trend) -> list[int]:
    """Their sides double, and pixels are always among them."""
    coarsest = picture.mean_side / (FEWEST_FOR_EDGES if kind == "edgeless" else FEWEST_CELLS)
    return [1 << scale for scale in range(max(int(coarsest).bit_length(), 1))]


def _view_without_trend(picture: Picture, sign: int | None) -> View | None:
    """Where noise hides its edge from the lattice, one broad object passes for the trend of the light."""
    mixture = picture.intensities.brightness
    if _needed_significance(picture, mixture) > 1:
        return None
    for cell in cells_for(picture, "level"):
        view = view_of(picture, mixture, cell, "level")
        is_edge = view.verdict(sign).agreement > CONVINCING and view.significance(sign) > 1
        if is_edge and not _outlines_specks(view, sign, measure_mottle(picture).side):
            return view
    return None


def _shows_only_speckle(picture: Picture, view: View, sign: int | None) -> bool:
    """White noise with long tails is left to `_needed_significance`, since small objects can mimic it."""
    if view.verdict(sign).agreement > SETTLED and view.significance(sign) > 2:
        return False
    if view.crowding or not _outlines_specks(view, sign, WIDEST):
        return False
    specks = mottle_of_specks(picture, view.mixture)
    return specks.law.is_speckle and specks.side > 1 and _outlines_specks(view, sign, specks.side)


@measured_once
def mottle_of_specks(picture: Picture, mixture: tuple[float, ...]) -> Mottle:
    """Around what the best threshold picks out on the finest scale. It has no law unless that is specks."""
    view, usual = view_of(picture, mixture, 1), measure_mottle(picture)
    if view.verdict().agreement > SETTLED or not _outlines_specks(view, None, max(usual.side, 1 / SPECK)):
        return usual._replace(law=Law())
    values, places = mixed(picture, mixture)[0], view.sampled_places[:, view.sampled_marks]
    # On black, most of the image shows only the camera's noise.
    if usual.side == 1 and places.size and (own := mottle_at(picture, values, places)).law.is_speckle:
        return own
    are_specks = _outlines_specks(view, None, usual.side)
    return usual._replace(law=law_around(picture, values, places, usual.widths) if are_specks else Law())


def _outlines_specks(view: View, sign: int | None, side: float) -> bool:
    """Whether the best threshold's are no thicker than the blur makes those of a mottle of that side."""
    return (view.thickness(view.best_cut(sign)) - 1) * view.cell < SPECK * min(side, WIDEST)


def shows_broad_objects(picture: Picture) -> bool:
    """Whether brightness outlines regions too broad to be the stripes or spots of a pattern."""
    if grain(picture) > MOSTLY_NOISE:
        return False
    view = view_of(picture, picture.intensities.brightness, 1)
    return view.thickness(view.best_cut()) > BLOCK_SIDE[picture.dimensions]


def shows_single_marks(picture: Picture) -> bool:
    """Whether what brightness plainly outlines is too little to make up a region in which blocks differ."""
    if grain(picture) > MOSTLY_NOISE:
        return False
    view = view_of(picture, picture.intensities.brightness, 1)
    if view.verdict().clarity < CLEAR:
        return False
    blocks = measure_blocks(picture, "intensity")
    places = view.sampled_places // np.array(blocks.factors)[:, None]
    sides = (blocks.grid.values_at(blocks.split.astype("float32"), places) > 0).astype(int)
    return bool((np.bincount(sides, view.sampled_marks) <= LEAST_FILL * np.bincount(sides)).all())


def _mixtures(picture: Picture) -> Iterator[tuple[float, ...]]:
    """Each is judged by its own edges, so one that shows every colour has to come first."""
    if joint := joint_mixture(picture):
        yield joint
    yield from mixtures(picture)


def _needed_significance(picture: Picture, mixture: tuple[float, ...]) -> float:
    """Significance is measured against Gaussian noise. Noise with longer tails has edges of its own."""
    steps = measure_steps(picture)
    has_long_tails = steps.mean_square > LONG_TAILS * steps.mean**2 and grain(picture) > MOSTLY_NOISE
    if not has_long_tails and view_of(picture, mixture, 1).significance(None) > 2:
        return 1  # Whatever the blocks say.
    blocks = blocks_of_mixture(picture, mixture)
    if not has_long_tails:
        # Pixels may seem independent though they hold a few small objects.
        return 1 if blocks.dependence > 1 or neighbours_agree(picture, mixture) else 2
    # Uneven light ties pixels together too, and would let the noise's own edges pass.
    has_region = blocks.dependence > 1 and blocks.without_trend().dependence > 1
    return 1 if has_region and blocks.verdict.agreement > CONVINCING else IN_LONG_TAILS
