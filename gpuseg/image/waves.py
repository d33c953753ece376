"""The sharp peaks in the spectrum of a patch, and the blur that cancels them."""

from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import HostArray
from .rasters import Raster
from .summaries import FAR_OUT, MEDIAN_NORMAL_SIZE, middle, quantiles

WIDEST_PERIOD = 8
"""In pixels. The dots of a coarser lattice are large enough to be what is wanted."""
COARSEST = Raster((0, 1), WIDEST_PERIOD, 2)
LOBE = 3
"""In bins: under Hann's window, a wave has died away so far from its peak."""
LEFT = 0.02
"""Of a raster's height, after the blur."""


def _spectrum(values: HostArray) -> HostArray:
    """Its sum is their mean square."""
    window = np.outer(*map(np.hanning, values.shape))
    return np.asarray(abs(np.fft.fft2(values * window)) ** 2 / (values.size * np.square(window).sum()))


class Waves(NamedTuple):
    detail: HostArray
    """Of the patch that has them."""
    bins: HostArray
    """``(n, 2)``, the strongest first."""
    powers: HostArray

    @classmethod
    def of(cls, patch: HostArray) -> Self:
        from scipy.ndimage import maximum_filter, uniform_filter

        detail = patch - COARSEST.blurred(patch)
        power, side = _spectrum(np.nan_to_num(detail)), 2 * LOBE + 1
        floor = middle(power.ravel()) / np.log(2)
        is_top = power == maximum_filter(power, side, mode="wrap")
        bins = np.argwhere(is_top & (power > max(FAR_OUT**2 * floor, LEFT**2 / 4 * power.max())))
        ring = np.argwhere(np.pad(np.zeros((side, side)), 1, constant_values=1)) - LOBE - 1
        around = power[*((bins[:, None] + ring) % power.shape).transpose(2, 0, 1)].max(1, initial=0)
        bins = bins[power[*bins.T] > FAR_OUT * around]
        powers = uniform_filter(power, side, mode="wrap")[*bins.T] * side**2
        order = np.argsort(-powers, kind="stable")
        return cls(detail, bins[order], powers[order])

    @property
    def frequencies(self) -> HostArray:
        return np.asarray((self.bins / self.detail.shape + 1 / 2) % 1 - 1 / 2)

    @property
    def height(self) -> float:
        return float(np.sqrt(self.powers.sum()))

    @property
    def period(self) -> float:
        """Of the strongest."""
        return float(1 / np.hypot(*self.frequencies[0]))

    @property
    def cross(self) -> bool:
        """Whether a strong one runs across the strongest. Fringes have none, and come off with no blur."""
        angles = np.arctan2(*self.frequencies.T)
        is_across = abs(np.sin(angles - angles[0])) > 1 / 2
        return bool((16 * self.powers[is_across] > self.powers[0]).any())

    def raster(self) -> Raster | None:
        """That with the least blur, if they are fine and make much of the usual detail."""
        usual = quantiles(abs(self.detail).ravel()) / MEDIAN_NORMAL_SIZE
        if not 2 * self.height > usual or self.period > WIDEST_PERIOD + 1 / 2 or not self.cross:
            return None
        periods = np.arange(2, WIDEST_PERIOD + 1 / 8, 1 / 4)
        rasters = [Raster((0, 1), period, passes) for period in periods for passes in (1, 2)]
        # Slower waves are beats with the pixels' own grid, which no blur mends.
        fine = self.powers * (np.hypot(*self.frequencies.T) > 1 / (WIDEST_PERIOD + 1))
        enough = [each for each in rasters if each.gains(self.frequencies) ** 2 @ fine < LEFT**2 * fine.sum()]
        return min(enough, key=lambda each: each.passes * each.period**2, default=COARSEST)

    def show_in(self, detail: HostArray) -> bool:
        power = _spectrum(detail)
        return bool(power[*self.bins[0]] > FAR_OUT**2 * middle(power.ravel()))

    def leave_no_gaps(self) -> bool:
        """Whether the strongest keeps a quarter of its height everywhere."""
        phases = np.tensordot(self.frequencies[0], np.indices(self.detail.shape), 1)
        heights = abs(COARSEST.blurred(self.detail * np.exp(2j * np.pi * phases)))
        return bool(4 * np.fmin.reduce(heights, None) > quantiles(heights.ravel()))
