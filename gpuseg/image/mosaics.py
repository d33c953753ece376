"""A pattern that repeats every two pixels, as the filters of a colour camera leave in its raw frames."""

from collections.abc import Sequence

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .bands import PARTS
from .layout import plane_axes
from .probes import Probes, grey_of


def mosaic_axes(probes: Probes) -> Sequence[int] | None:
    """Those of the plane, if lines along both swing from pixel to pixel."""
    axes = plane_axes(probes.shape)
    with np.errstate(invalid="ignore", over="ignore"):
        return axes if all(_swing(probes.bundles[axis]) for axis in axes) else None


def _swing(lines: HostArray) -> bool:
    """Whether a quarter do so from end to end. Half of them do not if two of the filters pass alike."""
    if (length := (lines.shape[-1] - 1) // (2 * PARTS) * 2) < PARTS:
        return False
    steps = np.diff(grey_of(lines[..., : PARTS * length + 1])).reshape(-1, PARTS, length // 2, 2)
    first, second = steps[..., 0], steps[..., 1]
    rises, falls = (first > 0) & (second < 0), (first < 0) & (second > 0)
    leads = 2 * (np.count_nonzero(rises, -1) - np.count_nonzero(falls, -1)) / length
    return bool(((leads > 1 / 2).all(1) | (leads < -1 / 2).all(1)).mean() > 1 / 4)


def without_mosaic(backend: Backend, stack: Array, axes: Sequence[int]) -> Array:
    """Weights of 1, 2 and 1 give every pixel the same share of each filter, whatever its colour."""
    for axis in axes:
        last = stack.shape[1 + axis] - 1
        mirrored = (last - abs(last - abs(np.arange(last + 1) + step)) for step in (-1, 1))
        before, after = (stack.take(backend.asarray(each), 1 + axis) for each in mirrored)
        mean = stack / 2 + before / 4 + after / 4
        stack = backend.xp.where(backend.xp.isfinite(mean), mean, stack)
    return stack
