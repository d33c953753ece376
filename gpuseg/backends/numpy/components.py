"""Connected components."""

import numpy as np
from scipy import ndimage

from ..protocol import HostArray


def label_components(mask: HostArray) -> tuple[HostArray, int]:
    """Each pixel's component, counted from 1, and how many there are."""
    numbers, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return numbers, count


def keep_touched(mask: HostArray, anchor: HostArray) -> HostArray:
    numbers, count = label_components(mask)
    touched = np.zeros(count + 1, bool)
    touched[numbers[mask & anchor]] = True
    return touched.take(numbers)


def components(mask: HostArray) -> tuple[HostArray, HostArray]:
    numbers, count = label_components(mask)
    firsts, positions = np.full(count + 1, -1), np.flatnonzero(mask)
    firsts[1:] = positions[np.unique(numbers.take(positions), return_index=True)[1]]
    roots = firsts.take(numbers)
    return roots, roots == np.arange(mask.size).reshape(mask.shape)
