"""Some pixels of every slice of a stack."""

from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import HostArray
from .canvas import Canvas
from .layout import plane_axes, stack_axis
from .probes import OVERVIEW, evenly


class SliceSamples(NamedTuple):
    values: HostArray
    """``(slices, n)``, in grey."""
    steps: HostArray
    """Likewise: the distances between neighbours."""

    @classmethod
    def of(cls, canvas: Canvas) -> Self:
        shape = canvas.stack.shape[1:]
        (across, along), grid = plane_axes(shape), list(map(np.arange, shape))
        grid[across], first = evenly(shape[across], OVERVIEW[2]), evenly(shape[along] - 1, OVERVIEW[2])
        grid[along] = np.union1d(first, first + 1)
        slices = np.moveaxis(canvas.picked(grid).mean(0), stack_axis(shape), 0)
        steps = abs(np.diff(slices)[..., np.diff(grid[along]) == 1])
        return cls(slices.reshape(len(slices), -1), steps.reshape(len(slices), -1))

    @property
    def noise(self) -> HostArray:
        """Each slice's mean step, less the greatest quarter. A median would move in whole grey levels."""
        counts = 3 * np.isfinite(self.steps).sum(1) // 4
        return np.asarray(np.sort(self.steps).cumsum(1)[np.arange(len(counts)), counts - 1] / counts)
