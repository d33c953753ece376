"""Whether the dark marks in a round field are a specimen or two, such as a spheroid in its well."""

import math

import numpy as np

from ..backends.protocol import HostArray
from .probes import STRAYS
from .summaries import FEW

LARGEST = 1 / 4
"""Of the field. Around more, it is only a rim."""


def are_specimens(marks: HostArray, depths: HostArray, step: float, tolerance: float) -> bool:
    """Whether they are a few broad things clear of its outline, and so no pores, bays or bore of a tube.

    The arrays run along lines, end to end, at that step. Depths are from the field's outline, inward.
    """
    is_inside = depths > 0
    (ends,) = np.nonzero(np.diff(marks & is_inside, prepend=False, append=False))
    runs, share = np.diff(ends)[::2], marks[is_inside].mean()
    if not 0 < share < LARGEST or (depths[marks & is_inside] < STRAYS * depths.max()).mean() > STRAYS:
        return False
    # The chord through a random point of a disc is about the root of its area.
    chord = step * (runs @ runs) / runs.sum()
    is_few = share * math.pi * depths.max() ** 2 < 2 * FEW * chord**2
    is_long = step * runs > chord / 2
    rims = depths[np.r_[ends[::2][is_long], ends[1::2][is_long] - 1]]
    return bool(is_few and is_long.sum() > 1 and np.ptp(rims) > 2 * tolerance)
