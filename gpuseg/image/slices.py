"""Some pixels of every slice of a stack."""

from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import HostArray
from .canvas import Canvas
from .layout import plane_axes, stack_axis
from .probes import OVERVIEW, evenly


class SliceSamples(NamedTuple):
    values: HostArray
    """``(slices, n)``."""
    steps: HostArray
    """Likewise: the distances between neighbours."""

    @classmethod
    def of(cls, canvas: Canvas) -> list[Self]:
        """In grey, and then in each channel if there are several."""
        shape = canvas.stack.shape[1:]
        (across, along), grid = plane_axes(shape), list(map(np.arange, shape))
        grid[across], first = evenly(shape[across], OVERVIEW[2]), evenly(shape[along] - 1, OVERVIEW[2])
        grid[along] = np.union1d(first, first + 1)
        stack = np.moveaxis(canvas.picked(grid), 1 + stack_axis(shape), 1)
        if len(stack) > 1:
            stack = np.concatenate([stack.mean(0, keepdims=True), stack])
        steps = abs(np.diff(stack)[..., np.diff(grid[along]) == 1])
        return list(map(cls, *(each.reshape(*stack.shape[:2], -1) for each in (stack, steps))))

    @property
    def noise(self) -> HostArray:
        """Each slice's mean step, less the greatest quarter. A median would move in whole grey levels."""
        counts = 3 * np.isfinite(self.steps).sum(1) // 4
        return np.asarray(np.sort(self.steps).cumsum(1)[np.arange(len(counts)), counts - 1] / counts)
