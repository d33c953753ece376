"""The light on an image: the level of its ground, from a bounded lattice of patches."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..backends.protocol import Array, Backend, HostArray, Label
from ..image.pixels import Pixels
from ..image.summaries import middle, quantiles
from .edgeless import edgeless
from .terraces import in_points, radius_of, terraces, with_tips
from .trends import BIWEIGHT, ROUNDS, quadratic_through, quadratic_trend

Lighting: TypeAlias = Literal["even", "smooth", "patchy", "stepped"]
Trend: TypeAlias = Literal["level", "quadratic", "edgeless"]

LATTICE_POINTS, FINE_POINTS = 6144, 1 << 18
"""The second is for light that has sharp steps."""
WIDEST_PATCH = 16
WIDE, NARROW = 1 / 8, 1 / 40
"""The reach of smooth light, and the least reach of patchy light, as shares of the image's side."""
EVEN = 0.3
"""Of the ground's margin."""
SCARCE = 0.05
"""Where no more of a window is ground, the light keeps to what wider windows say."""


class Light(NamedTuple):
    """Levels on a lattice. As it is measured, they include the objects, and are NaN where nothing counts."""

    levels: HostArray
    centres: list[HostArray]
    """For each axis, evenly spaced places in the image."""

    def subtract(self, backend: Backend, values: Array, sign: int, places: Sequence[HostArray]) -> Array:
        """``sign * values`` less this light, for values that lie at `places` along each axis."""
        if self.levels.size == 1:
            return backend.mix(values[None], np.array([[sign]]), -self.levels.ravel())[0]
        indices = [
            (at - centres[0]) * (len(centres) - 1) / max(centres[-1] - centres[0], 1)
            for at, centres in zip(places, self.centres, strict=True)
        ]
        return backend.flatten(values, sign, self.levels, indices)

    def spread(self, backend: Backend, like: Array, places: Sequence[HostArray]) -> Array:
        """These levels, where the finite values `like` lie."""
        return self.at(-self.levels).subtract(backend, like, 0, places)

    def nearest(self, places: HostArray) -> HostArray:
        """The levels at ``(axes, n)`` places."""
        bounds = ((at[:-1] + at[1:]) / 2 for at in self.centres)
        return self.levels[tuple(map(np.searchsorted, bounds, places))]

    @property
    def from_median(self) -> "Light":
        return self.at(self.levels - quantiles(self.levels.ravel()))

    @property
    def strides(self) -> dict[int, float]:
        """In pixels, along each axis that has several points."""
        return {axis: np.ptp(at) / (len(at) - 1) for axis, at in enumerate(self.centres) if len(at) > 1}

    @property
    def gradient(self) -> HostArray:
        """A stack, for each pixel along those axes."""
        return np.array([np.gradient(self.levels, by, axis=axis) for axis, by in self.strides.items()])

    @property
    def steepest(self) -> float:
        """The greatest slope along an axis, for each pixel."""
        slopes = (abs(np.diff(self.levels, axis=axis)).max() / by for axis, by in self.strides.items())
        return max(slopes, default=0.0)

    def at(self, levels: HostArray) -> "Light":
        return Light(levels, self.centres)

    def seen_from(self, corner: Sequence[int]) -> "Light":
        return Light(
            self.levels, [centres - start for centres, start in zip(self.centres, corner, strict=True)]
        )


class Patches(NamedTuple):
    """Where a lattice is measured."""

    indices: list[HostArray]
    sides: tuple[int, ...]
    centres: list[HostArray]

    @classmethod
    @lru_cache(32)
    def across(
        cls, shape: tuple[int, ...], spacing: tuple[float, ...], cell: int, is_fine: bool = False
    ) -> "Patches":
        """Patches two cells wide, from one border to the other."""
        extents = [size * step for size, step in zip(shape, spacing, strict=True) if size > 1] or [1]
        points = FINE_POINTS if is_fine else LATTICE_POINTS
        stride = max((math.prod(extents) / points) ** (1 / len(extents)), 2 * cell)
        indices, sides, centres = [], [], []
        for size, step in zip(shape, spacing, strict=True):
            side = min(max(round(min(2 * cell, WIDEST_PATCH) / step), 1), size)
            count = max(min(int(size * step / stride), size // side), 1)
            starts = np.linspace(0, size - side, count).round().astype(int)
            indices.append((starts[:, None] + np.arange(side)).ravel())
            sides.append(side)
            centres.append(starts + (side - 1) / 2)
        return cls(indices, tuple(sides), centres)

    def measure(self, pixels: Pixels, values: Array, at: Sequence[HostArray] | None = None) -> Light:
        """From an image's values, or from a part of them in which the patches lie `at` other indices."""
        backend = pixels.backend
        values, labels = backend.pick(values, pixels.labels, at or self.indices)
        means = backend.pool(values, labels, self.sides)
        if not pixels.complete:
            means = backend.xp.where(
                backend.pool_labels(labels, self.sides) != Label.IGNORED, means, math.nan
            )
        levels = backend.to_host(means).astype(float)
        return Light(np.zeros_like(levels) if np.isnan(levels).all() else levels, self.centres)


def trend_of(levels: HostArray, kind: Trend) -> HostArray:
    """From their slopes, up to a constant."""
    if kind == "level":
        return np.zeros(levels.shape)
    return edgeless(levels) if kind == "edgeless" else quadratic_trend(levels)


def on_border(levels: HostArray) -> HostArray:
    """The first and the last point that counts on each line."""
    missing = np.isnan(levels)
    ends = [levels.ravel()[[missing.argmin()]]]
    for axis, direction in itertools.product(range(levels.ndim), (1, -1)):
        if levels.shape[axis] > 1:
            lines = levels.swapaxes(0, axis)[::direction]
            if missing.any():
                lines = np.take_along_axis(lines, np.isnan(lines).argmin(0)[None], 0)
            ends.append(lines[0].ravel())
    values = np.concatenate(ends)
    return values[~np.isnan(values)]


@dataclass(frozen=True)
class Ground:
    """What tells the ground from the objects, which lie above it."""

    share: float
    """Of the lattice."""
    margin: float
    """What lies farther above the light is object."""
    reach: float
    """Of patchy or stepped light, as a share of the image's side. No object is wider than twice this."""

    def even(self, levels: HostArray) -> float:
        levels = levels[~np.isnan(levels)]
        level = middle(levels, self.share / 2)
        for _ in range(ROUNDS):
            near = levels[self._near(levels - level)]
            level = float(near.sum()) / len(near) if len(near) else level
        return level

    def is_even(self, rest: HostArray, kind: Trend) -> bool:
        """A quick test, given the heights above one level: whether the ground keeps to it everywhere."""
        if kind == "edgeless":
            return False  # It may rise only under the objects, as it does under a colony in its halo.
        near = self._near(rest)
        if 2 * near.sum() < self.share * np.isfinite(rest).sum():
            return False  # The level has settled on one end of a steep ramp.
        sums = np.stack([np.where(near, rest, 0), near])
        for axis, size in enumerate(rest.shape, 1):
            sums = np.add.reduceat(sums, np.arange(0, size, math.ceil(size * WIDE)), axis)
        return bool((abs(sums[0]) <= EVEN * self.margin * (sums[1] + SCARCE * sums[1].max())).all())

    def smooth(self, levels: HostArray, slopes: HostArray) -> HostArray:
        """Given the trend: a quadratic through the ground, bent as a beam is, and a wide window's rest."""
        light = slopes + self.even(levels - slopes)
        for _ in range(ROUNDS):
            light = light + self._quadratic(levels - light)
        light = self._bent(levels, slopes, light)
        for _ in range(ROUNDS):
            light = light + local_mean(levels - light, self._near(levels - light), WIDE)
        return light

    def patchy(self, levels: HostArray, smooth: HostArray) -> HostArray:
        """All that is wider than a narrow window is light, even if it has sharp edges, as stains do."""
        from scipy.ndimage import grey_opening

        rest = levels - smooth
        light = smooth + grey_opening(
            np.where(self._near(rest) | (rest > 0), rest, 0),
            2 * radius_of(levels, self.reach) + 1,
        )
        return light + local_mean(levels - light, self._near(levels - light), NARROW)

    def stepped(self, levels: HostArray) -> HostArray:
        """Terraces with steps of any height. Each reaches a point past its edge, to cover the riser."""
        from scipy.ndimage import maximum_filter

        light = terraces(levels, self.reach)  # Noise and curved light leave it too low.
        light += self.even(levels - light)
        light += local_mean(levels - light, self._near(levels - light), NARROW)
        return np.asarray(maximum_filter(with_tips(light, levels, self.reach, self.margin), 3))

    def _bent(self, levels: HostArray, slopes: HostArray, light: HostArray) -> HostArray:
        """A beam or a decay is no quadratic, but a function of one."""
        for _ in range(ROUNDS if _bear_out(slopes, light) else 0):
            bent = light + self._quadratic(levels - light, along=light)
            misfits = [np.fmin(abs(levels - each), self.margin).sum() for each in (light, bent)]
            if misfits[1] >= misfits[0] or not _bear_out(slopes, bent):
                break
            light = bent
        return light

    def _quadratic(self, rest: HostArray, along: HostArray | None = None) -> HostArray:
        rest = rest.astype(np.float32)
        near = self._near(rest)
        return quadratic_through(np.where(near, rest, 0), near, along)

    def _near(self, rest: HostArray) -> HostArray:
        """A third phase may lie on the ground's other side."""
        below = rest < self.margin
        sizes = abs(rest[below])
        return below & (rest >= -BIWEIGHT * middle(sizes)) if len(sizes) else below


def _bear_out(slopes: HostArray, light: HostArray) -> bool:
    """Otherwise the light may have climbed a broad object, or run wild where there is no ground."""
    return bool(2 * np.ptp(light - slopes) < np.ptp(slopes))


def local_mean(values: HostArray, counts: HostArray, reach: float) -> HostArray:
    from scipy.ndimage import uniform_filter1d

    sums = np.array([np.where(counts, values, 0), counts])
    side = 2 * max(round(in_points(values, reach)), 1) + 1
    for axis in 2 * [axis for axis, size in enumerate(values.shape, 1) if size > 1]:
        uniform_filter1d(sums, side, axis, sums, "constant")
    return sums[0] / (sums[1] + SCARCE)
