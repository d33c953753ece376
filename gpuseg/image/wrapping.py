"""Unsigned 16-bit values that were read as signed, so that the brightest have become the darkest."""

import numpy as np

from ..backends.protocol import Array, Backend
from .probes import Probes

PERIOD = 1 << 16


def is_wrapped(probes: Probes) -> bool:
    """Whether the lines are smoother as unsigned. Values that are really signed would jump at each zero."""
    lowest = min(np.fmin.reduce(lines, None) for lines in probes.bundles)
    if not -PERIOD / 2 <= lowest < -PERIOD / 4 or any(
        (lines >= PERIOD / 2).any() for lines in probes.bundles
    ):
        return False
    if not any(((lines > lowest) & (lines < 0)).any() for lines in probes.bundles):
        return False  # One value is a code for no data.
    with np.errstate(invalid="ignore"):
        signed, unsigned = (
            sum(
                np.nansum(abs(np.diff(lines + period * (lines < 0))), dtype=float) for lines in probes.bundles
            )
            for period in (0, PERIOD)
        )
    return bool(unsigned < signed - PERIOD / 2)


def unwrapped(backend: Backend, stack: Array) -> Array:
    return backend.xp.where(stack < 0, stack + PERIOD, stack)
