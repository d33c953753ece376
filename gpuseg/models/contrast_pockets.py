"""Whether what `LocalContrast` has found is only the rims of its objects."""

from dataclasses import replace

from ..image.picture import Picture
from ..statistics.pockets import widest_pocket
from ..statistics.rims import RIM, about_highest
from .contrast_criterion import ContrastCriterion, Peaks


def with_pockets(picture: Picture, criterion: ContrastCriterion) -> ContrastCriterion:
    """A rim is an edge seen from above, so a volume has none."""
    view, sign, light = criterion.view(picture), criterion.sign, criterion.light
    if picture.dimensions > 2 or 2 * view.thickness(view.best_cut(sign)) > RIM:
        return criterion
    assert light is not None
    window, values = about_highest(picture, view, sign)
    grid = window.pixels
    peaks = Peaks.of(grid, light.subtract(grid.backend, values, sign, window.places))
    rims = (peaks.smooth > peaks.thresholds(criterion.edge_share).clip(criterion.floor, None)) & grid.counted
    height = criterion.usual / criterion.edge_share
    return replace(criterion, widest_pocket=widest_pocket(grid, rims, peaks.smooth, height))
