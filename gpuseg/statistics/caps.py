"""A view with its brightest parts cut off at the usual object's height.

The score goes by squared edges, so a dividing cell or the foci of a nucleus can decide both the scale and
the first cut. All else would then pass for uneven ground.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture
from .agreement import DIMMEST
from .contrast import CONVINCING, cells_for, merit_of
from .cuts import ABOVE_RIPPLE, Cut, ground_noise, level_and_ripple
from .figures import PLAIN_SHARE, ROUND, convexity
from .remainders import OUTNUMBER
from .views import CLEAR, LEAST_SHARE, PLAUSIBLE, View, measure_trend, view_of

STAIN_HANDICAP = 1.1
"""What is faintly dark around something darker is mostly a stain, so it must do better."""


def capped_view(
    picture: Picture, view: View, sign: int, cut: Cut, score: float, held: HostArray
) -> View | None:
    """If the first fit has missed some of the usual objects. It has that score, and holds those patches."""
    for capped in _candidates(picture, view, sign, cut, held):
        if not _beats_plain(picture, view, capped, sign, cut, score):
            continue
        # A texture has edges too, but is fine and bends both ways.
        if capped.outlines_broad_things(sign):
            return capped
        if capped.trend_kind == view.trend_kind and sign * convexity(capped) > ROUND:
            return capped
    return None


def _beats_plain(picture: Picture, view: View, capped: View, sign: int, cut: Cut, score: float) -> bool:
    plain = view_of(picture, view.mixture, capped.cell, view.trend_kind)  # All agree better from afar.
    (agreement, clarity), rival = capped.verdict(sign), plain.verdict(sign).agreement * (score > PLAUSIBLE)
    if sign < 0:
        is_longer = capped.outline(sign) >= OUTNUMBER * plain.outline(sign)
        return is_longer and agreement > max(STAIN_HANDICAP * rival, PLAUSIBLE)
    if cut.thickness < 2 and clarity > CLEAR and capped.outlines_broad_things(sign):
        rival = min(rival, CONVINCING)  # Foci have no texture, so they agree better than any body can.
    return agreement > max(rival, PLAUSIBLE)


def _candidates(picture: Picture, view: View, sign: int, cut: Cut, held: HostArray) -> Iterator[View]:
    """Under the view's trend, and then under none: it may have climbed a broad body whose edge is soft."""
    may_hold_body = sign > 0 and 2 * np.ptp(view.trend) > cut.height
    for kind in (view.trend_kind, "level")[: 1 + may_hold_body]:
        levels = sign * (view.lattice.levels - measure_trend(picture, view.mixture, view.cell, kind).levels)
        if (top := _usual_top(view, levels, sign, cut)) is None:
            continue
        are_high = 2 * levels > top + cut.base
        if (are_high & ~held).sum() > LEAST_SHARE * are_high.sum():
            yield _at_best_scale(picture, view_of(picture, view.mixture, view.cell, kind), sign, top)


def _usual_top(view: View, lattice: HostArray, sign: int, cut: Cut) -> float | None:
    """The median level of what stands clear of the ground, if the cut outlines under half of that."""
    levels = np.sort(lattice[~np.isnan(lattice)].astype(np.float32))
    levels = levels[:: math.isqrt(len(levels) // 64) or 1]  # A few hundred tell as much, and every call asks.
    count = _size_of_ground(np.minimum(levels, cut.base + cut.height / 2))
    (base, ripple), top = level_and_ripple(levels[:count]), levels[(count + len(levels) - 1) // 2]
    is_more = 2 * (1 - cut.ground_share) < (levels > (base + top) / 2).mean() < 1 - PLAIN_SHARE
    if not is_more or top - base <= ABOVE_RIPPLE * ripple:
        return None
    return float(top) if top - base > DIMMEST * ground_noise(view, sign, cut).mean() else None


def _at_best_scale(picture: Picture, finest: View, sign: int, top: float) -> View:
    best, best_merit = finest, -np.inf
    for cell in (cell for cell in cells_for(picture, finest.trend_kind) if cell >= finest.cell):
        view = view_of(picture, finest.mixture, cell, finest.trend_kind).capped(sign, top)
        verdict = view.verdict(sign)
        if merit_of(verdict) > best_merit:
            best, best_merit = view, merit_of(verdict)
        if verdict.clarity > CLEAR and (verdict.agreement > CONVINCING or best is not view):
            break
    return best


def _size_of_ground(ranked: HostArray) -> int:
    """The split that leaves values nearest to their side's median. Otsu's would favour the few highest."""
    sums, splits = np.r_[0, ranked.cumsum()], np.arange(1, max(len(ranked), 2))

    def spread(start: HostArray | int, stop: HostArray | int) -> HostArray:
        half = (stop - start) // 2
        return np.asarray(sums[stop] - sums[stop - half] - sums[start + half] + sums[start])

    return int((spread(0, splits) + spread(splits, len(ranked))).argmin()) + 1
