"""How likely a proposal is to be what was meant."""

import math
from typing import NamedTuple

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, Array, Label, Tally
from ..image.picture import Picture, measured_once
from ..statistics.measures import WHITE_GRAIN, grain, measure_steps
from ..statistics.moments import mean_difference
from ..statistics.weights import contrast_weights, squared_slopes
from .patches import Patch
from .proposals import Proposal

MOST_MISMATCH = 4
"""A scale that is further from the gap, by this factor, is no less likely: the mark was not centred."""
SPECK = 5
"""In pixels. To be narrower is no merit, since any pixel may lie between edges by chance."""
EDGE_BLUR = 1.0
LONG_CUT = 0.3
"""A shorter bare cut needs no other support."""
LEVEL = 0.75
"""A cut of which a greater share is bare runs over level ground."""
CHANCE = 5
"""In standard errors. A search finds that much in plain noise."""


class Traits(NamedTuple):
    """Of a proposal. Each counts against it."""

    bare_cut: float
    """Its new boundary that lies on no edge, as a share of the outline of a square or cube as large."""
    bare_outline: float
    """The log of the share of its whole outline that lies on no edge."""
    nearness: float
    """From 0 to 1: how far it consists of what is merely close to the mark."""
    size: float
    """The log of its width."""
    too_wide: float
    too_narrow: float
    """The logs of how far its scale is from the mark's gap."""

    @property
    def merit(self) -> float:
        return -sum(weight * trait for weight, trait in zip(WEIGHTS, self, strict=True))


WEIGHTS = Traits(bare_cut=7, bare_outline=6, nearness=7.5, size=1.8, too_wide=8, too_narrow=2.5)
"""Fitted to simulated clicks on photographs, scans, nuclei and generated scenes."""


def traits_of(proposal: Proposal) -> Traits:
    patch, scale, gap, lean, cells = proposal
    picture, dimensions, count = patch.picture, patch.canvas.dimensions, int(cells.sum())
    volume = math.prod(picture.spacing)
    least_outline = 2 * dimensions * (count * volume) ** (1 - 1 / dimensions) / volume
    weights = contrast_weights(picture, picture, (1,) * cells.ndim)
    return Traits(
        bare_cut=bare_cut(patch, cells) / least_outline,
        bare_outline=math.log(_length(picture, cells, weights) / outline(picture, cells) + 0.05),
        nearness=(float((lean * cells).sum()) / count) ** 2,
        size=math.log(max((count * math.prod(patch.grid.spacing)) ** (1 / dimensions), SPECK)),
        too_wide=_mismatch(scale / gap.most),
        too_narrow=_mismatch(gap.least / scale),
    )


def is_arbitrary(proposal: Proposal, traits: Traits) -> bool:
    """Whether it has a long bare cut, and nothing else says that so much was meant."""
    patch, cells = proposal.patch, proposal.cells
    if traits.bare_cut <= LONG_CUT:
        return False
    # A leak may well look like its object. An addition must differ from the ground, and from noise.
    needs_contrast = patch.adds or grain(patch.picture) > WHITE_GRAIN
    return (
        proposal.scale >= MOST_MISMATCH * proposal.gap.most
        or bare_cut(patch, cells) > LEVEL * new_boundary(patch, cells)
        or (needs_contrast and _significance(patch, cells) < CHANCE)
    )


def _significance(patch: Patch, cells: Array) -> float:
    """How far the cells' mean lies from that of the other disputed ones, in its standard errors."""
    picture, backend = patch.picture, patch.canvas.backend
    labels = (~patch.disputed).astype("uint8") * Label.IGNORED | picture.labels
    moments = backend.to_host(backend.moments(picture.image, cells, labels))
    noise = measure_steps(picture).median / MEDIAN_NORMAL_DIFFERENCE
    return float(math.hypot(*mean_difference(moments)) * math.sqrt(moments[:, 0, 0].min()) / max(noise, 1e-9))


def bare_cut(patch: Patch, cells: Array) -> float:
    return new_boundary(patch, cells, _blurred_weights(patch.picture))


def new_boundary(patch: Patch, cells: Array, weights: Array | None = None) -> float:
    settled = ~patch.disputed
    own, after, before = (_length(patch.picture, side, weights) for side in (cells, cells | settled, settled))
    # What the outline shares with the present boundary is in the first term and the last, and cancels.
    cut = (own + after - before) / 2
    # The image's border is no edge, or a corner of the ground would pass for an object.
    return cut + int((cells & patch.border).sum()) if patch.adds else cut


def outline(picture: Picture, cells: Array) -> float:
    return max(_length(picture, cells), 1)


def _mismatch(ratio: float) -> float:
    return math.log(min(max(ratio, 1), MOST_MISMATCH))


def _length(picture: Picture, cells: Array, shares: Array | None = None) -> float:
    return Tally(*picture.backend.to_host(picture.tally_of(cells, shares)).tolist()).energy


@measured_once
def _blurred_weights(picture: Picture) -> Array:
    """Near 0 on an edge that only a blur brings out of the noise, and near 1 on level ground."""
    backend = picture.backend
    slopes = squared_slopes(picture, EDGE_BLUR)
    spread = picture.distribution(slopes)
    usual = float(max(spread.median, spread.mean / 10))
    return backend.xp.stack([1 / (1 + slopes / (2 * usual))] * slopes.ndim)
