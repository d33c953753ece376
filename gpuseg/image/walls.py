"""A large circle along which an image has edges, and how thick it is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..backends.protocol import HostArray
from .outlines import Circle
from .probes import ABRUPT, LEAST_CONTRAST, Probes, grey_of, probe_grids, spread_of
from .summaries import MEDIAN_NORMAL_SIZE, middle, quantiles

SAMPLES = 384
"""Along the shorter side."""
THICKEST = 0.12
"""Of the radius: a wall with its lid, its meniscus and its reflections."""
ALL_ROUND = 0.85
"""The share of the spokes that have an edge on one ring. A nucleus that is 1% out of round has fewer."""


@dataclass(frozen=True, eq=False)
class PooledLines:
    """The probes in grey, end to end, and pooled so that an image of any size shows a wall alike."""

    values: HostArray
    places: HostArray
    """``(2, n)``."""
    starts: HostArray
    """Of each line, and then the end."""
    axes: HostArray
    """Along which each line runs."""
    step: int

    @classmethod
    def of(cls, probes: Probes) -> "PooledLines":
        step = max(round(min(probes.shape) / SAMPLES), 1)
        values, places, lengths, axes = [], [], [0], []
        for axis, lines in enumerate(probes.bundles):
            count, length = lines.shape[1], lines.shape[2] // step
            values.append(grey_of(lines)[:, : length * step].reshape(-1, step).mean(1))
            along = np.tile(step * np.arange(length) + (step - 1) / 2, count)
            across = probe_grids(probes.shape)[1 + axis][1 - axis].repeat(length)
            places.append([across, along] if axis else [along, across])
            lengths += [length] * count
            axes += [axis] * count
        joined = np.concatenate(values)
        joined[np.isinf(joined)] = np.nan
        return cls(joined, np.hstack(places), np.cumsum(lengths), np.array(axes), step)

    @property
    def heights(self) -> HostArray:
        """Of what is under a sixteenth of the side wide."""
        from scipy.ndimage import median_filter

        filled = np.nan_to_num(self.values, nan=float(quantiles(self.values)))
        grounds = [
            median_filter(line, SAMPLES // 8 + 1, mode="nearest")
            for line in np.split(filled, self.starts[1:-1])
        ]
        return np.asarray(self.values - np.concatenate(grounds))

    def least_contrast(self, sizes: HostArray, deviations: float) -> float:
        """What stands out among those differences, most of which are noise."""
        noise = np.nan_to_num(quantiles(sizes.ravel())) / MEDIAN_NORMAL_SIZE
        return float(max(deviations * noise, LEAST_CONTRAST * spread_of(self.values)))

    def spokes(self, circle: Circle, radii: HostArray) -> tuple[HostArray, HostArray]:
        """Of the lines that cross a circle steeply: their outward steps at those radii, and directions."""
        origins = self.places[:, self.starts[:-1]] - circle.centre[:, None]
        along, across = np.where(self.axes, origins[::-1], origins)
        (lines,) = np.nonzero(abs(across) < circle.radius / np.sqrt(2))
        lines, ways = np.tile(lines, 2), np.repeat([-1, 1], len(lines))
        radii = np.r_[radii[0] - self.step, radii, radii[-1] + self.step]
        halves = ways[:, None] * np.sqrt(np.maximum(radii**2 - across[lines, None] ** 2, 0))
        at = self.starts[lines, None] + np.rint((halves - along[lines, None]) / self.step).astype(int)
        is_seen = (at >= self.starts[lines, None]) & (at < self.starts[lines + 1, None])
        values = np.where(is_seen, self.values.take(at, mode="clip"), np.nan)
        sines = across[lines] / circle.radius
        outward = np.array([ways * np.sqrt(1 - sines**2), sines])
        return values[:, 2:] - values[:, :-2], np.where(self.axes[lines], outward[::-1], outward)


class Wall(NamedTuple):
    inside: Circle
    is_ridge: bool
    """Whether most spokes both rise and fall on it. If not, it is a mere edge."""


def wall_near(lines: PooledLines, rough: Circle) -> Wall | None:
    """It holds the rings on which more spokes have an edge than they do farther in."""
    depth = round(THICKEST * rough.radius / lines.step)
    radii = rough.radius + lines.step * np.arange(-3 * depth, depth + 1)
    steps, directions = lines.spokes(rough, radii)
    if not (least := lines.least_contrast(abs(steps[:, :depth]), ABRUPT)):
        return None
    # By logarithms, since a wall may be far brighter on one side, and colonies brighter still.
    move = _centring(np.log(np.fmax(abs(steps) / least, 1)), directions, depth // 2)
    centre = rough.centre + lines.step * move
    steps, _ = lines.spokes(Circle(centre, rough.radius), radii)

    shares = (abs(steps) > least).sum(0) / np.maximum(np.isfinite(steps).sum(0), len(steps) / 2)
    heights = np.nan_to_num(quantiles(abs(steps)))
    peak = 2 * depth + int(heights[2 * depth :].argmax())
    is_vignette = heights[peak] < ABRUPT * middle(heights[: 2 * depth])
    if shares[2 * depth :].max() < ALL_ROUND or is_vignette:
        return None
    usual = middle(shares[:depth])
    is_wall = shares > usual + (1 + np.sqrt(usual)) / 8  # Chance grows with the crowd.
    is_wall[: peak - depth] = False
    if not is_wall.any():
        return None
    rises, falls = ((way * steps[:, is_wall] > least).any(1) for way in (1, -1))
    return Wall(Circle(centre, radii[is_wall][0] - 2 * lines.step), 2 * (rises & falls).sum() > len(steps))


def _centring(strengths: HostArray, directions: HostArray, most: int) -> HostArray:
    """The move of the centre, in rings, that gathers the spokes' edges on the fewest of them."""
    moves = np.indices((2 * most + 1,) * 2).reshape(2, -1) - most
    shifts = 2 * most + np.rint(np.einsum("am,an->mn", moves, directions)).astype(int)
    shifted = sliding_window_view(np.pad(strengths, [(0, 0), (2 * most,) * 2]), strengths.shape[1], 1)
    return np.asarray(moves[:, np.square(shifted[np.arange(len(strengths)), shifts].sum(1)).sum(1).argmax()])
