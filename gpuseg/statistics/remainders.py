"""A second look, past a few strong things whose edges drown all others: debris, or one clear object."""

from typing import NamedTuple

from ..backends.protocol import Array, HostArray
from ..image.picture import Picture
from .agreement import DIMMEST
from .contrast import CONVINCING, FEWEST_CELLS, cells_for
from .crowds import SPECKLE_TWO_LEVELS, bimodality
from .cuts import ABOVE_RIPPLE, Cut, ground_noise, thickest_object
from .figures import PLAIN_SHARE, ROUND, convexity
from .measures import WHITE_GRAIN, grain
from .tails import tail_of
from .trends import ROUNDS
from .views import CLEAR, LEAST_SHARE, PLAUSIBLE, View, view_of

KIN = 0.75
"""Of the strong things' area and thickness. Others of their kind reach both, and a texture is thinner."""
FAINTEST_KIN = 0.25
"""Of their height."""
OUTNUMBER = 3
"""What a few strong things dwarf has so many times their outline, or their number."""
BESIDE_SPECK = 30
"""Likewise, for a net beside a speck of dirt."""
CROWDED = 0.3
"""Of the image. Faint round things that cover less are as often out of focus, or the bumps of a substrate."""
ROUNDER = 0.5
"""A convexity that nuclei reach, and their cytoplasm seldom does."""
PLAIN_TAIL = 1.5
"""Of `tail_of`. The skirts of what was left out lengthen it a little."""
SKIRT = 6
"""In cells: how far the blur of the lens and of the view spreads a strong thing."""


class _Things(NamedTuple):
    """What a threshold outlines, in the excerpt's cells."""

    height: float
    area: float
    outline: float

    @classmethod
    def at(cls, view: View, sign: int, base: float, index: int) -> "_Things":
        profile, beyond = view.profile, slice(index, None) if sign > 0 else slice(index)
        area, outline = profile.values.counts[beyond].sum(), max(profile.boundary[index], 1)
        return cls(sign * profile.thresholds[index] - base, area, outline)

    @property
    def thickness(self) -> float:
        return self.area / self.outline

    @property
    def number(self) -> float:
        """Up to a factor, if they are round."""
        return self.outline**2 / max(self.area, 1)


def beyond_strongest(view: View, sign: int, cut: Cut, floor: float) -> View | None:
    """Without the little that a cut outlines, if plain objects then show that lie under the floor."""
    if not cut.outlines_little:
        return None
    heights = sign * view.profile.thresholds - cut.base
    strong = rest = _Things.at(view, sign, cut.base, int(abs(heights - cut.height).argmin()))
    noise = ground_noise(view, sign, cut)
    for _ in range(ROUNDS):  # Debris is of several strengths.
        is_lower = (heights > DIMMEST * noise.mean()) & (heights < min(rest.height / 2, floor))
        if not (view.profile.boundary[is_lower] > (1 + KIN) * strong.outline).any():
            return None
        view = _without_above(view, sign, cut.base + rest.height, noise)
        agreement, clarity = view.verdict(sign)
        if agreement < CONVINCING or clarity < CLEAR or view.significance(sign) < 2:
            return None
        rest = _Things.at(view, sign, cut.base, view.best_cut(sign))
        if rest.area > KIN * strong.area:
            # Stains and textures lie between the two kinds.
            are_objects = _are_kin(view, rest, strong) or (sign > 0 and _are_dwarfed(view, rest, strong))
            return view if are_objects and rest.height < floor else None
    return None


def many_beside(picture: Picture, view: View, sign: int, cut: Cut, floor: float) -> View | None:
    """Without what a cut outlines, if a crowd then shows that had passed for the ground and its noise.

    Under a stain, pale things are of another kind, such as red cells.
    """
    if cut.ground_share < 1 - PLAIN_SHARE or (sign < 0 and len(picture.image) > 1):
        return None
    levels = view.ranked_levels(sign)
    ground = levels[: max(levels.searchsorted(cut.base + cut.height / 2), 1)]
    low, high = ground[len(ground) // 10], ground[len(ground) * 9 // 10]
    foot = cut.base if cut.outlines_little else low  # The light was fitted to all that the cut left.
    ripple = ABOVE_RIPPLE * view.spikes / 2 ** (picture.dimensions / 2)  # A patch is two cells wide.
    if high - low <= max(LEAST_SHARE * cut.height, ripple) or foot + floor < (low + high) / 2:
        return None
    # Coarse noise and the rims of what was found gather at one level, so this spares most images the rest.
    if bimodality(ground[ground < 2 * high - low]) < SPECKLE_TWO_LEVELS / 2:
        return None
    strong = _Things.at(view, sign, cut.base, view.profile.bin_of(sign * (cut.base + cut.height)))
    level = cut.base + max(cut.height / 2, 2 * (high - cut.base))
    for cell in cells_for(picture, view.trend_kind)[:ROUNDS]:
        whole = view_of(picture, view.mixture, cell, view.trend_kind)
        rest = _without_above(whole, sign, level, whole.edges.noise)
        rest = rest.as_crowd or rest
        if _is_crowd_of_objects(rest, sign, strong, view.cell):
            return rest
    return None


def _is_crowd_of_objects(rest: View, sign: int, strong: _Things, their_cell: int) -> bool:
    """The fewer they are beside the strong things, the rounder they must be, or they may be a haze."""
    if rest.lesser_share < LEAST_SHARE or rest.verdict().agreement < PLAUSIBLE or rest.significance(None) < 1:
        return False
    many, roundness = _Things.at(rest, sign, 0, rest.best_cut()), sign * convexity(rest)
    share = many.area / rest.profile.values.counts.sum()
    if roundness < 0:  # A net of fibres, unless it is the ground of a crowd on the other side.
        return bool(share < 1 / 2 and many.outline * rest.cell > BESIDE_SPECK * strong.outline * their_cell)
    if share < CROWDED:
        return False
    if many.number > OUTNUMBER * strong.number:
        return roundness > ROUND
    return rest.cell <= 2 and roundness > ROUNDER  # Coarser cells sharpen what is out of focus.


def fainter_beside(picture: Picture, view: View, sign: int, cut: Cut, floor: float) -> View | None:
    """Without the little that is clear, if more than that still stands out by its height."""
    is_little = 1 - cut.ground_share < LEAST_SHARE ** (picture.dimensions / 2)  # As wide in 3D as in 2D.
    # Where the noise is less, what lies under the floor has edges to be judged by.
    if not is_little or view.verdict(sign).clarity < CLEAR or grain(picture) <= WHITE_GRAIN:
        return None
    area = view.area(sign)
    if view.cell == 1 and picture.mean_side >= 2 * FEWEST_CELLS:
        # That scale was chosen for the clear objects. On the next, thin ones are lower.
        view, floor = view_of(picture, view.mixture, 2, view.trend_kind), KIN * floor
    rest = _without_above(view, sign, cut.base + floor, view.edges.noise)
    return rest if rest.area(sign) > area and tail_of(rest, sign) > PLAIN_TAIL else None


def crowd_beside(view: View, sign: int, cut: Cut) -> View | None:
    """Without the little that a cut outlines, if the rest is a crowd, in which no edge stands out."""
    if not cut.outlines_little:
        return None
    rest = _without_above(view, sign, cut.base + cut.height, view.edges.noise)
    return rest.as_crowd


def clear_of(view: View, strong: Array, noise: HostArray) -> View:
    """Without those cells of the excerpt and their skirts."""
    grid = view.excerpt.pixels
    return view.without(grid.near(strong, grid.factors(SKIRT)), noise)


def _without_above(view: View, sign: int, level: float, noise: HostArray) -> View:
    return clear_of(view, sign * view.smooth > level, noise)


def _are_kin(view: View, rest: _Things, strong: _Things) -> bool:
    are_few = rest.area < LEAST_SHARE * view.profile.values.counts.sum()
    return are_few and rest.height > FAINTEST_KIN * strong.height and rest.thickness > KIN * strong.thickness


def _are_dwarfed(view: View, rest: _Things, strong: _Things) -> bool:
    are_thin = view.cell * rest.thickness < thickest_object(view.excerpt.image)
    return (
        are_thin and rest.height < LEAST_SHARE * strong.height and rest.outline > OUTNUMBER * strong.outline
    )
