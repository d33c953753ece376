"""Where an image shows contrast: in which mixture of its channels, and at what scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, Array, HostArray
from ..caching import lazy
from ..image.intensities import clearest_mixture, of_unit_variance
from ..image.picture import Picture, measured_once, mix_afresh, mixed
from ..image.pixels import principal_axes
from ..image.summaries import Sample, middle
from .agreement import CHANCE_PIXELS, LEAST_NOISE, Edges, Profile, Verdict, gradient_noise, smooth_and_sample
from .banding import without_banding
from .blocks import BLOCK_SIDE, BLUR_PASSES, blocks_of_mixture
from .excerpts import Excerpt, blurred, excerpt_of
from .light import WIDE, Light, Patches, border_level, local_mean, trend
from .measures import WHITE_GRAIN, grain, measure_steps, neighbours_agree
from .moments import longest_pixel
from .mottle import WIDEST, Law, law_around, measure_mottle
from .outliers import farthest_end
from .quantisers import FAINT_VARIANCE
from .storage import still_step

CLEAR = 4.0
"""Edges of this clarity are clear enough. A coarser scale could only blur them."""
BY_CHANCE = {2: 8.0, 3: 25.0}
"""What noise stays under, for agreement times clarity times the root of the boundary's length."""
CROWDED = 2.5
"""In deviations of what correlated noise gives for `Distribution.two_levels`."""
CONVINCING = 0.7
"""An agreement that ends the search through the mixtures."""
SETTLED = 0.85
"""An agreement that leaves nothing for patchy light or mottle to explain."""
SPECK = 1 / 3
"""The thickness of a speck of mottle, as a share of its side."""
ALIKE = 0.95
"""The correlation of two mixtures that show the same."""
HANDICAP = 1.2
"""A coarser scale or a lesser mixture must be better by this factor."""
FEWEST_CELLS = 16
"""Along the mean side, for a scale to be tried."""
TREND_ERROR = 3.0
"""Real light is no quadratic. A step that the trend climbs in so many cells may be what is left of it."""
LONG_TAILS = 1.8
"""The mean squared step over the squared mean step: pi / 2 in Gaussian noise, and 2 in exponential."""
MOSTLY_NOISE = 0.7
"""Of `grain`."""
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
    sample: Sample
    still: float
    edges: Edges
    profile: Profile

    def best_cut(self, sign: int | None = None) -> int:
        """The best plain threshold's index: of all, or of those that leave most of the image as ground."""
        scores = self.profile.agreement
        if sign is not None:
            ground = np.nanmedian(self.lattice.levels - self.trend)
            scores = np.where(sign * (self.profile.thresholds - ground) > 0, scores, -np.inf)
        return int(scores.argmax())

    def verdict(self, sign: int | None = None) -> Verdict:
        return self.profile.at(self.profile.thresholds[self.best_cut(sign)])

    def thickness(self, cut: int) -> float:
        """Of the smaller side, in cells."""
        counts = self.profile.values.counts
        return float(min(counts[:cut].sum(), counts[cut:].sum()) / max(self.profile.boundary[cut], 1))

    def significance(self, sign: int | None) -> float:
        """Over 1 if Gaussian noise, however it is correlated, could not have made this view."""
        boundary = max(self.profile.boundary[self.best_cut(sign)], CHANCE_PIXELS)
        of_edges = math.prod(self.verdict(sign)) * math.sqrt(boundary) / BY_CHANCE[self.edges.grid.dimensions]
        return of_edges if of_edges > 1 or sign else math.hypot(of_edges, max(self.crowding, 0) / CROWDED)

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

    @lazy
    def crowding(self) -> float:
        """With edges all over, none stands out from the rest, but the values gather at two levels."""
        grid, profile, levels = self.excerpt.pixels, self.profile, self.lattice.levels
        pixels = profile.values.counts.sum()
        independent = pixels * (profile.boundary.max() / pixels) ** grid.dimensions
        if independent < 6 * CROWDED**2:  # Not even two pure levels would tell.
            return 0.0
        light = self.lattice.at(self.trend + local_mean(levels - self.trend, ~np.isnan(levels), WIDE / 2))
        flat = light.subtract(grid.backend, self.values, 1, self.excerpt.places)
        values = grid.distribution(blurred(grid, blurred(grid, flat)))
        return values.two_levels * math.sqrt(independent / 6) if values.mean_square > self.still**2 else 0.0


@measured_once
def best_view(picture: Picture, sign: int | None = None) -> View | None:
    """None if no brightness marks out an object. With a `sign`, only what lies on that side of the ground."""
    if (plain := without_banding(picture)) and best_view(plain, sign) is None:
        return None
    best, best_merit = None, -np.inf
    for mixture in _mixtures(picture):
        # A lesser mixture has to win at the leader's scale, since all look simpler from afar.
        coarsest = picture.mean_side / FEWEST_CELLS if best is None else best.cell
        needed = _needed_significance(picture, mixture)
        scales = max(int(coarsest).bit_length(), 1) if needed < math.inf else 0
        for cell in (1 << scale for scale in range(scales)):
            view = view_of(picture, mixture, cell)
            agreement, clarity = view.verdict(sign)
            merit = agreement * min(clarity, CLEAR * HANDICAP)
            if merit > HANDICAP * best_merit and view.significance(sign) > needed:
                if (
                    _outlines_specks(picture, view, view.best_cut(sign))
                    and law_of_specks(picture, mixture).is_speckle
                ):
                    continue
                best, best_merit = view, merit
            # In speckle, clear edges that agree poorly are the object's own noise.
            if clarity > CLEAR and (agreement > CONVINCING or grain(picture) < WHITE_GRAIN):
                break
        if best is not None and best.verdict(sign).agreement > CONVINCING:
            break
    return best


@measured_once
def law_of_specks(picture: Picture, mixture: tuple[float, ...]) -> Law:
    """Of the values around what the best threshold picks out on the finest scale, if that is specks."""
    view = view_of(picture, mixture, 1)
    cut, counts = view.best_cut(), view.profile.values.counts
    if view.verdict().agreement > SETTLED or not _outlines_specks(picture, view, cut):
        return Law()
    side = 1 if 2 * counts[cut:].sum() < counts.sum() else -1
    in_specks = side * (view.sample.neighbourhoods[0, 1] - view.profile.thresholds[cut]) > 0
    places = np.array(list(map(np.take, view.excerpt.kept, view.excerpt.pixels.sampled_places[:, in_specks])))
    return law_around(picture, mixed(picture, mixture)[0], places, measure_mottle(picture).widths)


def _outlines_specks(picture: Picture, view: View, cut: int) -> bool:
    """Whether they are no thicker than those of noise, which the blur and the mottle both widen."""
    beyond_blur = (view.thickness(cut) - 1) * view.cell
    return beyond_blur < SPECK * WIDEST and beyond_blur < SPECK * measure_mottle(picture).side


def shows_broad_objects(picture: Picture) -> bool:
    """Whether brightness plainly outlines regions too broad to be the stripes or spots of a pattern."""
    if grain(picture) > MOSTLY_NOISE:
        return False
    view = view_of(picture, picture.intensities.brightness, 1)
    thickness = view.thickness(view.best_cut())
    return view.verdict().agreement > CONVINCING and thickness > BLUR_PASSES * BLOCK_SIDE[picture.dimensions]


def _mixtures(picture: Picture) -> Iterator[tuple[float, ...]]:
    """From the likeliest on, as far as they differ."""
    covariance = picture.intensities.covariance
    yield picture.intensities.brightness
    tried = [np.array(picture.intensities.brightness) / math.sqrt(principal_axes(covariance)[0][0])]
    for find in (_clearest_mixture, _second_mixture, _oddest_mixture) if len(covariance) > 1 else ():
        mixture = find(picture)
        if all(abs(mixture @ covariance @ other) < ALIKE for other in tried):
            tried.append(mixture)
            yield tuple(mixture.tolist())


def _clearest_mixture(picture: Picture) -> HostArray:
    return clearest_mixture(picture.image_sample, picture.intensities.covariance)


def _second_mixture(picture: Picture) -> HostArray:
    """The second principal axis of the cells' means, whose first may be the light."""
    sample = picture.pooled(picture.factors(4)).sample(_cell_means(picture)).pixels
    return of_unit_variance(principal_axes(np.cov(sample, bias=True))[1][1], picture.intensities.covariance)


def _oddest_mixture(picture: Picture) -> HostArray:
    """Toward the oddest cell, since an object may be too rare for a sample to hold its colour."""
    backend, (variances, axes) = picture.backend, principal_axes(picture.intensities.covariance)
    whitening = axes / np.sqrt(variances + FAINT_VARIANCE)[:, None]
    oddest = longest_pixel(backend, backend.mix(_cell_means(picture), whitening, np.zeros(len(axes))))
    return of_unit_variance(oddest @ whitening, picture.intensities.covariance)


@measured_once
def _cell_means(picture: Picture) -> Array:
    return picture.backend.pool(picture.image, picture.labels, picture.factors(4))


def _needed_significance(picture: Picture, mixture: tuple[float, ...]) -> float:
    """Significance is measured against Gaussian noise. Noise with longer tails has edges of its own."""
    if farthest_end(picture) is not None:
        return 1
    steps = measure_steps(picture)
    has_long_tails = steps.mean_square > LONG_TAILS * steps.mean**2 and grain(picture) > MOSTLY_NOISE
    if not has_long_tails and view_of(picture, mixture, 1).significance(None) > 2:
        return 1  # Whatever the blocks say.
    blocks = blocks_of_mixture(picture, mixture)
    if has_long_tails and blocks.dependence > 1:
        # Uneven light ties pixels together too, and would let the noise's own edges pass.
        if blocks.without_trend().dependence <= 1:
            return math.inf
        return 1 if blocks.verdict.agreement > CONVINCING else 5
    if blocks.dependence > 1 or neighbours_agree(picture, mixture):
        return 5 if has_long_tails else 1
    # The pixels seem independent, but a few small objects escape those tests.
    return math.inf if has_long_tails else 2


@measured_once
def view_of(picture: Picture, mixture: tuple[float, ...], cell: int) -> View:
    excerpt, values = excerpt_of(picture, despiked(picture, mixture), cell)
    lattice, grid = measure_lattice(picture, mixture, cell), excerpt.pixels
    slopes = trend(lattice.levels)
    slopes += border_level(lattice.levels - slopes)
    flat = lattice.at(slopes).subtract(picture.backend, values, 1, excerpt.places)
    smooth, sample = smooth_and_sample(grid, flat)
    still = max(still_step(picture, mixture, cell), lattice.at(slopes).steepest * cell * TREND_ERROR)
    edges = Edges.of(grid, smooth, gradient_noise(grid, sample, still))
    return View(
        mixture,
        cell,
        excerpt,
        values,
        lattice,
        slopes,
        sample,
        still,
        edges,
        *edges.profiles((smooth, None)),
    )


@measured_once
def despiked(picture: Picture, mixture: tuple[float, ...]) -> Array:
    return picture.backend.despike(mix_afresh(picture, mixture)[0], picture.labels)


@measured_once
def measure_lattice(picture: Picture, mixture: tuple[float, ...], cell: int) -> Light:
    patches = Patches.across(picture.shape, picture.spacing, cell)
    return patches.measure(picture, despiked(picture, mixture))
