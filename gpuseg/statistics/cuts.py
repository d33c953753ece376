"""A first look at the objects, through the best plain threshold."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture
from ..image.pixels import Pixels
from ..image.summaries import MEDIAN_NORMAL_SIZE, middle
from .agreement import PERFECT
from .contrast import CONVINCING, FEWEST_CELLS
from .rims import are_flecked, are_rimmed
from .views import CLEAR, LEAST_SHARE, View

ABOVE_RIPPLE = 4.0
"""In deviations of the ground: what lies lower may be the ground itself."""
MARGIN = 0.4
"""Of the way from the ground to the threshold. Beyond it, a point tells nothing of the light."""
BODY = 1.4, 2.8
"""The heights of a body, in thresholds that lie halfway up its edge."""
BROAD = 1.2
"""In widths of the edge. The slope of one blurred step holds up to 1.16 between those heights."""
ALL_OVER = 0.06
"""A share of all faces. Specks of noise have more, even if only a tenth of it shows. Objects have fewer."""
LINED = 1.2
"""Rims have an inner and an outer side, so their outline is at least so many times their body's."""


class Cut(NamedTuple):
    base: float
    """The ground's level."""
    height: float
    """The threshold's, above that."""
    ground_share: float
    thickness: float
    """The objects', in pixels."""
    agreement: float
    holds_parts: bool
    """Whether the strongest edges are those of parts, such as a rim or a spot, and this is their body's."""
    highest_floor: float
    """Above it only those parts would be left, or what the view has capped of a broad body."""

    @property
    def outlines_little(self) -> bool:
        return 1 - self.ground_share <= LEAST_SHARE


def first_cut(picture: Picture, view: View, sign: int, least_ground: float) -> Cut:
    """For objects on one side of a ground that has at least that share of the image."""
    profile, upward = view.profile, slice(None, None, sign)
    levels = view.ranked_levels(sign)
    cuts, agreement = sign * profile.thresholds[upward], profile.agreement[upward]
    above = profile.values.counts[::-1].cumsum()[::-1]
    stairs = _Stairs(
        cuts,
        above if sign > 0 else (above[0] - above)[upward],
        np.maximum(profile.boundary[upward], 1),
        profile.inflow[upward],
    )

    def ground_under(index: int) -> HostArray:
        return levels[: max(np.searchsorted(levels, cuts[index]), 1)]

    allowed = cuts > levels[int(least_ground * len(levels))]
    if view.crowding:  # The brightest objects would leave the others in the ground.
        allowed &= cuts <= max(levels[len(levels) // 2], cuts[allowed.argmax()])
    best = int(np.where(allowed, agreement, -np.inf).argmax())
    base, ripple = level_and_ripple(ground_under(best))
    allowed &= (cuts > base + max(ABOVE_RIPPLE * ripple, view.still)) & (profile.clarity[upward] > CLEAR)
    thickness = view.cell * stairs.area / stairs.boundary
    allowed &= thickness < thickest_object(picture)
    rimmed, flecked = (partial(test, picture, view, sign) for test in (are_rimmed, are_flecked))
    # What is faintly dark around something darker is mostly a stain on paper, or a nucleus's cytoplasm.
    body = stairs.body_under(best, base, allowed, rimmed, flecked if sign < 0 else lambda low, high: True)

    index = best if body is None else body
    ground = ground_under(index)
    base = ground[len(ground) // 2]
    height = max(cuts[index] - base, 1e-4)
    return Cut(
        base,
        height,
        len(ground) / len(levels),
        thickness[index],
        agreement[best] if body is None else 1.0,
        body is not None,
        height if body is not None or (view.is_capped and view.outlines_broad_things(sign)) else np.inf,
    )


def level_and_ripple(ground: HostArray) -> tuple[float, float]:
    """Of ranked levels: the median, and the deviation of those under it, which objects do not reach."""
    level = ground[len(ground) // 2]
    return level, (level - ground[len(ground) // 4]) / MEDIAN_NORMAL_SIZE


def ground_noise(view: View, sign: int, cut: Cut, among: HostArray | None = None) -> HostArray:
    """In the gradient: at those of the sample's pixels, by default the dim ones.

    Or in the ground's upper half, if that is louder: noise that was clipped shows only there. So do dim
    objects, but not all over the image.
    """
    plain, smooth = sign * view.sample.neighbourhoods.swapaxes(0, 1)
    is_dim = smooth[0] < cut.base + LEAST_SHARE * cut.height
    noise = view.noise_among(is_dim if among is None else among)
    # Beside many objects, or a cut that misses some, the upper half is their rims.
    if not cut.outlines_little or view.verdict(sign).agreement < CONVINCING or not is_dim.any():
        return noise
    rises = plain > middle(plain[0, is_dim])
    if (rises[1:] != rises[0])[:, is_dim].mean() < ALL_OVER:
        return noise
    return np.maximum(noise, view.noise_among(is_dim & rises[0]))


def thickest_object(image: Pixels) -> float:
    """What is thicker is a ground. Volumes are few pixels across, so their objects take up more of a side."""
    return image.mean_side / FEWEST_CELLS * (image.dimensions - 1)


class _Stairs(NamedTuple):
    """The masks of rising thresholds."""

    cuts: HostArray
    area: HostArray
    boundary: HostArray
    inflow: HostArray

    def body_under(
        self,
        parts: int,
        base: float,
        allowed: HostArray,
        are_rimmed: Callable[[float, float], bool],
        may_hold: Callable[[float, float], bool],
    ) -> int | None:
        """The lowest threshold that outlines a body to which the mask of a higher one belongs.

        A stain or a tissue is none: objects lie beside the first, and far outnumber the second.
        """
        heights = self.cuts - base
        (tried,) = np.nonzero(allowed & (2 * heights < heights[parts]))
        height, boundary, inflow = heights[tried], self.boundary[tried], self.inflow[tried]
        lowest, top, highest = heights[:-1].searchsorted(np.outer([BODY[0], 2, BODY[1]], height))
        # Summed over the levels, the flow is the energy of the edges up to there.
        energy = (self.inflow[:-1].clip(0) * np.diff(heights)).cumsum()[top - 1]
        is_edge = inflow > CONVINCING * PERFECT * np.sqrt(boundary * energy)

        climbs = np.array([self.inflow, self.inflow / self.boundary])
        is_around = is_edge & (highest < parts) & (boundary > self.boundary[parts])
        for each in np.flatnonzero(is_around):
            # On a body the edges let up. Parts on the ground beside it would keep them rising.
            if (climbs[:, lowest[each] : highest[each] + 1].min(1) < climbs[:, tried[each]]).all():
                if may_hold(*self.cuts[[tried[each], parts]]):
                    return int(tried[each])
                break
        # Within a rim, a body has no edge of its own.
        breadth = is_edge * (self.area[lowest] - self.area[highest]) * inflow / (height * boundary**2)
        is_broad, is_lined = breadth > BROAD, is_edge & (LINED * boundary < self.boundary[parts])
        if not (is_broad | is_lined).any():
            return None
        each = is_broad.argmax() if is_broad.any() else (is_lined * breadth).argmax()
        return int(tried[each]) if are_rimmed(*self.cuts[[lowest[each], max(highest[each], parts)]]) else None
