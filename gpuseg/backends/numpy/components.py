"""Connected components."""

import numpy as np
from scipy import ndimage

from ..protocol import HostArray


def label_components(mask: HostArray) -> tuple[HostArray, int]:
    """Each pixel's component, counted from 1, and how many there are."""
    components, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return components, count


def keep_touched(mask: HostArray, anchor: HostArray) -> HostArray:
    components, count = label_components(mask)
    touched = np.zeros(count + 1, bool)
    touched[components[mask & anchor]] = True
    return touched.take(components)
