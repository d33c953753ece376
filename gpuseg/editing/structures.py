"""The structure that a mark means: the best of the proposals from fine to coarse, made whole."""

import math
from collections.abc import Iterator

from .canvas import Canvas
from .marks import Region
from .merits import Traits, is_arbitrary, traits_of
from .proposals import REACH, Proposal, propose
from .removals import tidied
from .strands import whole_strand

FIRST_SCALES = {2: 1.0, 3: 2.0}
"""In pixels. A patch in a volume takes longer, so the one that least often wins is left out."""
CLOSED = 0.05
"""A proposal with a smaller bare cut is a whole structure, and no coarser one is tried."""
ALWAYS_TRIED, MOST_GAPS = 16, 3
"""Scales are tried up to so many pixels, and up to so many of the mark's gaps."""


def structure_at(canvas: Canvas, mark: Region, adds: bool) -> Region:
    """The pixels that should change side with `mark`, all of whose own are on the wrong one."""
    best = max(_proposals(canvas, mark, adds), key=lambda pair: pair[1].merit, default=None)
    if best is None:
        return mark
    region = whole_strand(best[0].patch, best[0].cells)
    return region if adds else tidied(canvas, mark, region)


def _proposals(canvas: Canvas, mark: Region, adds: bool) -> Iterator[tuple[Proposal, Traits]]:
    """Each scale is about twice the last, so the work is that of the largest."""
    scale, gap = FIRST_SCALES[canvas.dimensions], math.inf
    longest_side = max(size * step for size, step in zip(canvas.shape, canvas.spacing, strict=True))
    while True:
        if proposal := propose(canvas, mark, adds, scale):
            traits, gap = traits_of(proposal), proposal.gap.most
            if not is_arbitrary(proposal, traits):
                yield proposal, traits
            if traits.bare_cut < CLOSED and (proposal.cells & ~proposal.patch.marked).any():
                return
        if scale >= max(ALWAYS_TRIED, MOST_GAPS * gap) or REACH * scale > longest_side:
            return
        # Once the boundary is in sight, one of the scales is the gap itself.
        scale = 2 * scale if gap == math.inf else gap * 2 ** round(math.log2(2 * scale / gap))
