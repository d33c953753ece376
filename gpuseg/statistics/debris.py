"""Whether what was found is only a hair, a bubble or some dirt, whose edges drown those of the objects."""

import math

import numpy as np

from ..backends.protocol import Array, Tally
from ..image.picture import Picture
from ..image.pixels import Pixels
from ..image.summaries import FEW, are_few
from .agreement import DIMMEST
from .contrast import IN_LONG_TAILS
from .cuts import first_cut, ground_noise
from .figures import PLAIN_SHARE, lead
from .remainders import KIN, clear_of
from .views import View

OUTWEIGH = 2
"""Objects have so many times the area and the outline of the debris on them."""
SPECK = 2.5
"""In pixels: about the radius of dust, and of the peaks of noise that was clipped."""


def has_other_outlines(view: View, faces: float) -> bool:
    """Whether thresholds beyond the noise, on both sides, outline well over so many faces for each cell."""
    heights = view.profile.thresholds - view.ground_level
    beyond = np.outer([1, -1], heights) > DIMMEST * view.edges.noise.mean()
    longest = (beyond * view.profile.boundary).argmax(1)
    return sum(view.faces_at(cut) for cut in longest) > (1 + KIN) * faces


def shows_more_beside(picture: Picture, view: View, found: Array, least_ground: float) -> bool:
    """A quick look, with no second search."""
    sign = 1 if lead(view) >= 0 else -1
    cut = first_cut(picture, view, sign, least_ground)
    inside = view.excerpt.of(found.astype("float32")) > 0
    rest = clear_of(view, inside, ground_noise(view, sign, cut))
    if max(rest.significance(1), rest.significance(-1)) <= IN_LONG_TAILS:
        return False
    return OUTWEIGH * rest.area(None) > math.prod(view.excerpt.factors) * int(inside.sum())


def is_in_few_pieces(grid: Pixels, mask: Array, many: int = FEW) -> bool:
    backend = grid.backend
    return are_few(backend.xp.unique(backend.components(mask)[0][mask], return_counts=True)[1], many)


def outweigh(whole: Pixels, rest: Pixels, objects: Array, debris: Array, skirt: Array) -> bool:
    """Whether they are far more than the debris, and neither specks nor half of a texture."""
    # What touches the skirt may belong to what lies in it, as cytoplasm does.
    untouched = objects & ~rest.backend.keep_touched(objects, rest.near(skirt, rest.factors(1)))
    tallies = rest.download(rest.tally_of(objects), whole.tally_of(untouched), whole.tally_of(debris))
    found, apart, its = map(Tally._make, tallies)
    if found.inside >= PLAIN_SHARE * (found.inside + found.outside):
        return False
    are_specks = rest.dimensions * apart.inside <= SPECK * apart.energy
    return not are_specks and apart.inside > OUTWEIGH * its.inside and apart.energy > OUTWEIGH * its.energy
