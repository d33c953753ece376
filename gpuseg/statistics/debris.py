"""A few things so bright that their edges drown those of the objects: dust, beads, a caption."""

from .contrast import CLEAR, CONVINCING, LEAST_SHARE
from .cuts import Cut, thickest_object
from .views import View

OUTNUMBER = 3
"""The objects' outline is so many times as long as that of the debris."""
SKIRT = 4
"""In cells: how far the blur of the lens and of the view spreads it."""


def beside_debris(view: View, cut: Cut) -> View | None:
    """Without what a cut of bright things outlines, if far dimmer and more plentiful objects then show."""
    profile, dim = view.profile, cut.base + LEAST_SHARE * cut.height
    least = OUTNUMBER * profile.boundary[profile.bin_of(cut.base + cut.height)]
    is_clear = (profile.thresholds > cut.base) & (profile.clarity > CLEAR)
    if (
        1 - cut.ground_share > LEAST_SHARE
        or not (is_clear & (profile.thresholds < dim) & (profile.boundary > least)).any()
    ):
        return None
    grid = view.excerpt.pixels
    rest = view.without(grid.near(view.smooth > dim, grid.factors(SKIRT)))
    best, (agreement, clarity) = rest.best_cut(1), rest.verdict(1)
    if agreement < CONVINCING or clarity < CLEAR or rest.profile.boundary[best] < least:
        return None
    return rest if rest.cell * rest.thickness(best) < thickest_object(view.excerpt.image) else None
