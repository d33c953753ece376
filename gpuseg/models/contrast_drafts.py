"""The candidates for `LocalContrast` on one side of the ground: kinds of light, its gain, and floors."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Evenness, HostArray
from ..statistics.agreement import DIMMEST, Edges, Profile
from ..statistics.contrast import CONVINCING, SETTLED
from ..statistics.cuts import MARGIN, Cut
from ..statistics.light import NARROW, WIDE, Ground
from ..statistics.views import View
from .contrast_criterion import LEAST_GAIN, ContrastCriterion, Peaks, even_light

EDGE_SHARES = {2: 0.43, 3: 0.49}
"""Of an object's height, at its edge. In 3D more of an object is rim, which lowers its measured height."""
REACH_IN_THICKNESSES = 3
"""Patchy light is wider than the objects. A disc's radius is 2.5 thicknesses."""
TIE = 0.99
"""The floor lies amid those that score this share of the best."""
EXPLAINED = 0.4
"""Of the variance of the objects' heights, by a light that multiplies them."""


def heights(view: View, criterion: ContrastCriterion) -> HostArray:
    """The lattice's, above the light. Those under another light are divided by its gain."""
    assert criterion.light is not None
    rest = criterion.sign * view.lattice.levels - criterion.light.levels
    return rest / criterion.gain(criterion.light).levels if criterion.gain_slope else rest


class Draft(NamedTuple):
    """A criterion that lacks only its floor, and what it makes of the excerpt."""

    criterion: ContrastCriterion
    smooth: Array
    thresholds: Array

    @classmethod
    def of(cls, view: View, criterion: ContrastCriterion) -> "Draft":
        grid, light = view.excerpt.pixels, criterion.light
        assert light is not None
        peaks = Peaks.of(grid, light.subtract(grid.backend, view.values, criterion.sign, view.excerpt.places))
        return cls(criterion, peaks.smooth, peaks.thresholds(criterion.edge_share))


def lightings(view: View, sign: int, cut: Cut) -> Iterator[ContrastCriterion]:
    """Even light, and the others that could make a difference."""
    levels, ground = sign * view.lattice.levels, Ground(cut.ground_share, MARGIN * cut.height, NARROW)
    level = ground.even(levels)
    even = ContrastCriterion(
        view.mixture,
        sign,
        view.cell,
        "even",
        level,
        ground,
        EDGE_SHARES[view.excerpt.image.dimensions],
        floor=0,
        trend_kind=view.trend_kind,
    )
    if view.terraces:
        yield replace(
            even, lighting="stepped", ground=view.terraces, light=view.lattice.at(sign * view.trend)
        )
        return
    yield replace(even, light=even_light(level, levels.ndim))
    smooth = np.full(levels.shape, level)
    if not ground.is_even(levels - level, view.trend_kind):
        smooth = ground.smooth(levels, sign * view.trend)
    if np.abs(smooth - level).max() > MARGIN * ground.margin:  # Noise alone can fail the quick test.
        yield replace(even, lighting="smooth", light=view.lattice.at(smooth))
    reach = max(REACH_IN_THICKNESSES * cut.thickness / view.excerpt.image.mean_side, NARROW)
    # A poor first cut may have outlined a stain, and not the objects.
    for each in {reach, NARROW} if cut.agreement < CONVINCING else {reach}:
        if each < WIDE and cut.agreement < SETTLED:
            patchy = replace(ground, reach=each)
            yield replace(
                even, lighting="patchy", ground=patchy, light=view.lattice.at(patchy.patchy(levels, smooth))
            )


class Judged(NamedTuple):
    """A criterion with its best floor, and the profile that this was read from."""

    criterion: ContrastCriterion
    profile: Profile
    score: float

    @classmethod
    def of(cls, criterion: ContrastCriterion, profile: Profile, cut: Cut) -> "Judged":
        most = profile.thresholds[profile.bin_of(cut.highest_floor)]
        scores = np.where((profile.thresholds > 0) & (profile.thresholds <= most), profile.agreement, -np.inf)
        best = profile.thresholds[scores >= min(TIE * scores.max(), scores.max())]
        floor = float(best[0] + best[-1]) / 2
        return cls(replace(criterion, floor=floor), profile, profile.at(floor).agreement)


def with_gain(
    view: View, draft: Draft, floor: float, edges: Edges, evenness: Evenness, cut: Cut
) -> Judged | None:
    """If the heights of a draft's objects follow its light, as they do unless that is only a haze."""
    light, backend = draft.criterion.light, view.excerpt.pixels.backend
    assert light is not None
    if np.ptp(light.levels) < draft.criterion.ground.margin:
        return None
    criterion = replace(draft.criterion, gain_slope=_gain_slope(view, draft, floor, edges, cut))
    gains = criterion.gain(light)
    if gains.levels.max() < 2 * gains.levels.min():  # A floor at half the height then loses nothing.
        return None
    gain = gains.spread(backend, draft.smooth, view.excerpt.places)
    # The edges were evened out from the knee up, and the knee now follows the gain.
    knee, hypot = float(evenness.knee), backend.xp.hypot
    factor = hypot(evenness.heights, knee) / hypot(evenness.heights, knee * gain)
    evened = replace(edges, gradient=edges.gradient * factor)
    (profile,) = evened.profiles((draft.smooth / gain, draft.thresholds / gain))
    return Judged.of(criterion, profile, cut)


def _gain_slope(view: View, draft: Draft, floor: float, edges: Edges, cut: Cut) -> float:
    """From a line through the objects' heights against the light, or 0 if it explains little.

    All that stands out from the noise counts, since the floor has lost the dim side. It weighs as its
    squared height, so that stains count for little. It needs an edge, which what is left of the light lacks.
    """
    grid, light, height = view.excerpt.pixels, draft.criterion.light, draft.thresholds
    assert light is not None
    backend, lowest = grid.backend, min(floor, float(DIMMEST * edges.noise.mean()))
    level = light.from_median.spread(backend, height, view.excerpt.places)
    inside = (draft.smooth > backend.xp.maximum(height, lowest)) & edges.gradient.any(axis=0)
    inside &= height < 2 * cut.height  # The glow of a few far brighter ones would pass for their light.
    terms = backend.xp.stack([height, height * level, height * height])
    sums = backend.to_host(backend.moments(terms, inside, grid.labels))[0, 1:, 1:]
    if not sums[0, 0]:
        return 0.0
    means = sums[0, 1:] / sums[0, 0]
    (of_level, shared), (_, of_height) = sums[1:, 1:] / sums[0, 0] - np.outer(means, means)
    if min(of_level, of_height) <= 0 or shared**2 <= EXPLAINED * of_level * of_height:
        return 0.0
    slope = shared / of_level
    return float(slope / max(means[1] - slope * means[0], LEAST_GAIN * means[1]))
