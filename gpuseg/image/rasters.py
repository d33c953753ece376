"""The blur that takes a fine, regular pattern off a picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Array, Backend, HostArray


@dataclass(frozen=True, eq=False)
class Raster:
    axes: Sequence[int]
    period: float
    passes: int = 1
    """Of a box that is one period wide. One cancels all that repeats along the axes."""

    @property
    def taps(self) -> HostArray:
        radius = math.ceil((self.period - 1) / 2)
        box = ((self.period + 1) / 2 - abs(np.arange(-radius, radius + 1))).clip(0, 1) / self.period
        return np.asarray(np.polynomial.polynomial.polypow(box, self.passes))

    @property
    def reach(self) -> int:
        """That of the blur, and of the shifts that fill in for it."""
        return 3 * (len(self.taps) // 2)

    def gains(self, frequencies: HostArray) -> HostArray:
        """What the blur leaves of each wave, given as ``(n, axes)``."""
        places = np.arange(len(taps := self.taps)) - len(taps) // 2
        return np.asarray((np.cos(2 * np.pi * frequencies[..., None] * places) @ taps).prod(1))

    def blurred(self, patch: HostArray) -> HostArray:
        return np.asarray(self.removed(select_backend("numpy"), patch[None])[0])

    def removed(self, backend: Backend, stack: Array) -> Array:
        xp, taps = backend.xp, self.taps.tolist()
        for axis in self.axes:
            lines = xp.moveaxis(stack, 1 + axis, 0)
            if (count := len(lines) - len(taps) + 1) < 1:
                continue
            mean, radius = xp.full_like(lines, np.nan), len(taps) // 2
            with np.errstate(invalid="ignore"):
                mean[radius:-radius] = sum(tap * lines[at : at + count] for at, tap in enumerate(taps))
            # Part of a window cancels nothing, so by a border or a gap the nearest whole one stands in.
            for shift in (1 << power for power in range(radius.bit_length())):
                for own, other in (mean[shift:], mean[:-shift]), (mean[:-shift], mean[shift:]):
                    own[...] = xp.where(xp.isfinite(own), own, other)
            stack = xp.moveaxis(xp.where(xp.isfinite(mean) & xp.isfinite(lines), mean, lines), 0, 1 + axis)
        return xp.ascontiguousarray(stack)
