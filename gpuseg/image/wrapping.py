"""Unsigned 16-bit values that were read as signed, so that the brightest have become the darkest."""

import numpy as np

from ..backends.protocol import Array, Backend
from .probes import Probes

PERIOD = 1 << 16


def is_wrapped(probes: Probes) -> bool:
    """Whether the lines are smoother as unsigned. Values that are really signed would jump at each zero."""
    lowest, highest = probes.ends
    if not -PERIOD / 2 <= lowest < -PERIOD / 4 or highest >= PERIOD / 2:
        return False
    is_code = not any(((lines > lowest) & (lines < 0)).any() for lines in probes.bundles)  # For no data.
    return not is_code and _roughness(probes, PERIOD) < _roughness(probes, 0) - PERIOD / 2


def _roughness(probes: Probes, shift: int) -> float:
    """With the negative values shifted so far."""
    steps = (np.diff(lines + shift * (lines < 0)) for lines in probes.bundles)
    return float(sum(np.nansum(abs(each), dtype=float) for each in steps))


def unwrapped(backend: Backend, stack: Array) -> Array:
    return backend.xp.where(stack < 0, stack + PERIOD, stack)
