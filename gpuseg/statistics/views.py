"""An image as the search sees it: one mixture of its channels, at one scale."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, Array, HostArray
from ..caching import lazy
from ..image.picture import Picture, measured_once
from ..image.pixels import Pixels
from ..image.summaries import BIN_CENTRES, Sample, middle
from .agreement import (
    CHANCE_PIXELS,
    LEAST_NOISE,
    Edges,
    Profile,
    Verdict,
    gradient_noise,
    smooth_and_sample,
)
from .crowds import Crowd
from .excerpts import Excerpt, blurred, excerpt_of
from .light import Ground, Light, Patches, Trend, on_border, trend_of
from .spikes import despiked, spike_noise
from .storage import still_step

CLEAR = 4.0
"""Edges of this clarity are clear enough. A coarser scale could only blur them."""
WIDEST_EDGE = 9
"""In cells. From the foot of a wider one the top is out of sight, and the object comes out too large."""
ALONE = 2.5
"""An edge's width times its squared agreement. It is less beside sharp things, which coarse cells erase."""
PLAUSIBLE = 0.5
"""An agreement that real nuclei, with their texture, reach, and light or banding does not."""
LEAST_SHARE = 0.1
"""Of an area or a deviation: what has less is slight beside it."""
BROAD = 1 / 25
"""A thickness, as a share of the side: that of discs a fifth as wide. Few such things fit in an image."""
BY_CHANCE = {2: 8.0, 3: 25.0}
"""What noise stays under, for agreement times clarity times the root of the boundary's length."""
TREND_ERROR = {"level": 0.0, "quadratic": 3.0, "edgeless": 1.0}
"""A step that the trend climbs in so many cells may be what is left of the light."""
OVERLAPPING = 2.0
"""In Bhattacharyya distance. A threshold would leave holes in an object whose mean is nearer."""


@dataclass(frozen=True, eq=False)
class View:
    """One mixture of channels at one scale, with the trend of the light taken off."""

    mixture: tuple[float, ...]
    cell: int
    excerpt: Excerpt
    values: Array
    """In the excerpt, with the trend still on."""
    lattice: Light
    trend: HostArray
    """It passes through the level of the border."""
    smooth: Array
    """The values without it, as their edges are taken."""
    sample: Sample
    still: float
    spikes: float
    """The `spike_noise`, in cells."""
    edges: Edges
    profile: Profile
    terraces: Ground | None = None
    """If the trend is `Ground.stepped`, and of no kind."""
    trend_kind: Trend = "quadratic"
    crowding: float = 0.0
    """Its `Crowd.significance`, if the objects leave no quiet ground to read the noise off."""
    is_capped: bool = False

    @classmethod
    def of(
        cls,
        mixture: tuple[float, ...],
        cell: int,
        excerpt: Excerpt,
        values: Array,
        lattice: Light,
        trend: HostArray,
        still: float,
        spikes: float,
    ) -> "View":
        grid = excerpt.pixels
        smooth, sample = smooth_and_sample(
            grid, lattice.at(trend).subtract(grid.backend, values, 1, excerpt.places)
        )
        edges = Edges.of(grid, smooth, gradient_noise(grid, sample, still, spikes))
        (profile,) = edges.profiles((smooth, None))
        return cls(
            mixture, cell, excerpt, values, lattice, trend, smooth, sample, still, spikes, edges, profile
        )

    def noise_among(self, sampled: HostArray | None) -> HostArray:
        """In the gradient, at some of the sample's pixels."""
        grid = self.excerpt.pixels
        return gradient_noise(grid, self.sample, self.still, self.spikes, sampled, self.crowding > 0)

    @lazy
    def as_crowd(self) -> "View | None":
        """If what passed for coarse noise may be the objects' own edges."""
        if self.crowding or self.verdict().clarity > CLEAR:
            return None
        noise = gradient_noise(self.excerpt.pixels, self.sample, self.still, is_crowded=True)
        if 2 * noise.sum() > self.edges.noise.sum():  # Most of it is white.
            return None
        crowd = self._finest_crowd
        if crowd is None or (crowding := crowd.significance(self.still)) <= 1:
            return None
        view = replace(self._judged_in(self.excerpt.pixels, noise), crowding=crowding)
        return view if view.lesser_share > LEAST_SHARE and view.verdict().agreement > PLAUSIBLE else None

    def without(self, mask: Array, noise: HostArray) -> "View":
        """With those cells of the excerpt ignored, and that noise in the others' gradient."""
        return self._judged_in(self.excerpt.pixels.without(mask), noise)

    def capped(self, sign: int, level: float) -> "View":
        """With the edges and thresholds of values that go no farther than that above the trend."""
        grid = self.excerpt.pixels
        heights = self.lattice.at(sign * self.trend).subtract(
            grid.backend, self.values, sign, self.excerpt.places
        )
        smooth = blurred(grid, blurred(grid, sign * heights.clip(None, level)))
        return replace(self, smooth=smooth, is_capped=True)._judged_in(grid, self.edges.noise)

    def _judged_in(self, grid: Pixels, noise: HostArray) -> "View":
        edges = Edges.of(grid, self.smooth, noise)
        (profile,) = edges.profiles((self.smooth, None))
        return replace(self, excerpt=replace(self.excerpt, pixels=grid), edges=edges, profile=profile)

    def ranked_levels(self, sign: int) -> HostArray:
        """The lattice's, above the trend and times the sign, in rising order."""
        return sign * self._levels[::sign]

    @lazy
    def _levels(self) -> HostArray:
        levels = self.lattice.levels - self.trend
        return np.sort(levels[~np.isnan(levels)])

    @lazy
    def ground_level(self) -> float:
        """The lattice's median, above the trend."""
        count = len(self._levels)
        return float(self._levels[count // 2] + self._levels[(count - 1) // 2]) / 2

    def best_cut(self, sign: int | None = None) -> int:
        """The best plain threshold's index: of all, or of those that leave most of the image as ground."""
        scores = self.profile.agreement
        if sign is not None:
            scores = np.where(sign * (self.profile.thresholds - self.ground_level) > 0, scores, -np.inf)
        return int(scores.argmax())

    def verdict(self, sign: int | None = None) -> Verdict:
        return self.profile.verdict(self.best_cut(sign))

    def thickness(self, cut: int) -> float:
        """Of the smaller side, in cells."""
        counts = self.profile.values.counts
        return float(min(counts[:cut].sum(), counts[cut:].sum()) / max(self.profile.boundary[cut], 1))

    def outlines_broad_things(self, sign: int | None) -> bool:
        return self.cell * self.thickness(self.best_cut(sign)) > BROAD * self.excerpt.image.mean_side

    def has_wide_edges(self, sign: int | None) -> bool:
        """Whether the best cut's are clear, yet no level is steep for the step between its sides."""
        cut, profile = self.best_cut(sign), self.profile
        if profile.clarity[cut] <= CLEAR:
            return False
        below = profile.values.counts.cumsum()
        low, high = BIN_CENTRES[below.searchsorted([below[cut - 1] / 2, (below[cut - 1] + below[-1]) / 2])]
        width = (high - low) / (profile.inflow / np.maximum(profile.boundary, CHANCE_PIXELS)).max()
        return bool(width > WIDEST_EDGE and width * profile.agreement[cut] ** 2 > ALONE)

    def faces_at(self, cut: int) -> float:
        """Its boundary for each cell."""
        return float(self.profile.boundary[cut] / max(self.profile.values.counts.sum(), 1))

    def outline(self, sign: int | None) -> float:
        """The best cut's boundary for each pixel."""
        return self.faces_at(self.best_cut(sign)) / self.cell

    def steepness(self, sign: int | None) -> float:
        """Of the best cut's edges, as a distance between colours for each pixel."""
        cut = self.best_cut(sign)
        slope = self.profile.inflow[cut] / max(self.profile.boundary[cut], 1)
        return float(slope / math.hypot(*self.mixture) / self.cell)

    def area(self, sign: int | None) -> float:
        """Of the best cut's smaller side, in pixels."""
        cut = self.best_cut(sign)
        return self.thickness(cut) * float(self.profile.boundary[cut]) * math.prod(self.excerpt.factors)

    @property
    def sampled_places(self) -> HostArray:
        """``(axes, n)``: the cells of the whole image in which the sample lies."""
        return np.array(list(map(np.take, self.excerpt.kept, self.excerpt.pixels.sampled_places)))

    @property
    def sampled_marks(self) -> HostArray:
        """Which of the sample lie on the best cut's smaller side."""
        cut, counts = self.best_cut(), self.profile.values.counts
        side = 1 if 2 * counts[cut:].sum() < counts.sum() else -1
        return np.asarray(side * (self.sample.neighbourhoods[0, 1] - self.profile.thresholds[cut]) > 0)

    def significance(self, sign: int | None) -> float:
        """Over 1 if Gaussian noise, however it is correlated, could not have made this view."""
        if self.crowding:
            return self.crowding
        boundary = max(self.profile.boundary[self.best_cut(sign)], CHANCE_PIXELS)
        of_edges = math.prod(self.verdict(sign)) * math.sqrt(boundary) / BY_CHANCE[self.edges.grid.dimensions]
        return of_edges if of_edges > 1 or sign else math.hypot(of_edges, self._labyrinth)

    def is_speckled(self, sign: int, threshold: float, thickness: float) -> bool:
        """Whether the sides overlap, and owe over a third of their Bhattacharyya distance to their noise."""
        plain, smooth = self.sample.neighbourhoods.swapaxes(0, 1)
        steps, inside = np.abs(plain[1:] - plain[0]), sign * smooth > threshold
        within = (inside[0] == inside[1:]) & ~np.isnan(steps)
        sides = steps[within & inside[0]], steps[within & ~inside[0]]
        if min(map(len, sides)) < CHANCE_PIXELS:
            return False
        # The median, so that edges do not pass for noise.
        first, second = (middle(side) / MEDIAN_NORMAL_DIFFERENCE + LEAST_NOISE for side in sides)
        if max(first, second) <= 2 * min(first, second):
            return False
        gap = np.nanmean(plain[0, inside[0]]) - np.nanmean(plain[0, ~inside[0]])
        of_means = gap**2 / (4 * (first**2 + second**2)) / math.prod(self.excerpt.factors)
        of_spreads = math.log((first**2 + second**2) / (2 * first * second)) / 2
        # Densities erase hairlines, so those keep their threshold for longer.
        most = OVERLAPPING * min(max(thickness, 1), 2) / 2
        return bool(of_means < min(2 * of_spreads, most))

    @property
    def lesser_share(self) -> float:
        """Of the image, on either side of the best cut."""
        return self.area(None) / max(self.profile.values.counts.sum(), 1) / math.prod(self.excerpt.factors)

    @lazy
    def _labyrinth(self) -> float:
        crowd = self._finest_crowd
        return crowd.labyrinth(self.still) if crowd and not self.as_crowd else 0.0

    @lazy
    def _finest_crowd(self) -> Crowd | None:
        """At the threshold that gives the longest boundary."""
        return Crowd.of(self.excerpt.pixels, self.smooth, self.faces_at(int(self.profile.boundary.argmax())))


def view_of(picture: Picture, mixture: tuple[float, ...], cell: int, kind: Trend = "quadratic") -> View:
    return _view_of(picture, mixture, cell, kind)  # So that a default finds the same view.


@measured_once
def measure_trend(picture: Picture, mixture: tuple[float, ...], cell: int, kind: Trend) -> Light:
    """It passes through the level of the border."""
    lattice = measure_lattice(picture, mixture, cell)
    slopes = trend_of(lattice.levels, kind)
    return lattice.at(slopes + middle(on_border(lattice.levels - slopes)))


@measured_once
def _view_of(picture: Picture, mixture: tuple[float, ...], cell: int, kind: Trend) -> View:
    excerpt, values = excerpt_of(picture, despiked(picture, mixture), cell)
    lattice, trend = measure_lattice(picture, mixture, cell), measure_trend(picture, mixture, cell, kind)
    still = max(still_step(picture, mixture, cell), trend.steepest * cell * TREND_ERROR[kind])
    spikes = spike_noise(picture, mixture) / math.sqrt(math.prod(excerpt.factors))
    view = View.of(mixture, cell, excerpt, values, lattice, trend.levels, still, spikes)
    return replace(view, trend_kind=kind)


@measured_once
def measure_lattice(picture: Picture, mixture: tuple[float, ...], cell: int, is_fine: bool = False) -> Light:
    patches = Patches.across(picture.shape, picture.spacing, cell, is_fine)
    return patches.measure(picture, despiked(picture, mixture))
