"""Whether what `LocalContrast` has found is only the rims of its objects."""

from dataclasses import replace

from ..image.picture import Picture
from ..statistics.pockets import widest_pocket
from ..statistics.rims import RIM, about_highest
from ..statistics.views import View
from .contrast_criterion import ContrastCriterion, Peaks


def with_pockets(picture: Picture, criterion: ContrastCriterion) -> ContrastCriterion:
    """A rim is an edge seen from above, so a volume has none."""
    view, sign, light = criterion.view(picture), criterion.sign, criterion.light
    if picture.dimensions > 2 or light is None or not _may_outline_rims(view, sign):
        return criterion
    window, values = about_highest(picture, view, sign)
    grid = window.pixels
    peaks = Peaks.of(grid, light.subtract(grid.backend, values, sign, window.places))
    rims = (peaks.smooth > peaks.thresholds(criterion.edge_share).clip(criterion.floor, None)) & grid.counted
    height = criterion.usual / criterion.edge_share
    return replace(criterion, widest_pocket=widest_pocket(grid, rims, peaks.smooth, height))


def _may_outline_rims(view: View, sign: int) -> bool:
    """A quick test. They are thin, and a lower threshold thickens them more than it lengthens them."""
    profile, cut = view.profile, view.best_cut(sign)
    if 2 * view.thickness(cut) > RIM:
        return False
    lower = profile.bin_of((view.ground_level + 3 * profile.thresholds[cut]) / 4)
    return bool(
        profile.boundary[lower] * view.thickness(cut) <= profile.boundary[cut] * view.thickness(lower)
    )
