"""A camera's header: a frame's number and time, written as pixels into its first or last row."""

from collections.abc import Callable

import numpy as np

from ..backends.protocol import HostArray
from .layout import plane_axes
from .probes import ABRUPT, Probes, probe_grids, size_of

LONGEST = 128
"""In pixels, from a corner."""


def find_header(probes: Probes, read: Callable[[HostArray], HostArray]) -> tuple[HostArray, int] | None:
    """The rows to show, with the next in its place, and their axis. The frames may have been flipped."""
    shape, (across, along) = probes.shape, plane_axes(probes.shape)
    if min(shape[across], shape[along]) <= ABRUPT:
        return None
    first_rows = np.array([0, 0, -1, -1])
    columns = np.array([np.arange(shape[along])[::way][:LONGEST] for way in (1, -1, 1, -1)])
    # In a stack, those of the last slice.
    view = np.moveaxis(probes.views[1 + along], (1 + across, 1 + along), (1, 2))
    plane = view[..., -1] if len(shape) == 3 else view
    with np.errstate(invalid="ignore", over="ignore"):
        for corner in np.flatnonzero(_zigzags(plane[:, np.c_[first_rows], columns], probes.least_spike) > 1):
            rows = np.arange(shape[across])[:: -1 if first_rows[corner] else 1][:3]
            grid = [each[-1:] for each in probe_grids(shape)[0]]
            grid[across], grid[along] = rows, columns[corner]
            values = read(np.ravel(np.ravel_multi_index(np.ix_(*grid), shape)))
            if _begins_with_bytes(values.reshape(len(values), 3, -1), probes.least_spike):
                sources = np.arange(shape[across])
                sources[rows[0]] = rows[1]
                return sources, across
    return None


def _zigzags(lines: HostArray, least: float) -> HostArray:
    """How many each has. Bytes rise and fall at random, and the edges of objects do not."""
    steps = np.diff(lines)
    before, after = steps[..., :-1], steps[..., 1:]
    return np.asarray((size_of(np.minimum(abs(before), abs(after)) * (before * after < 0)) > least).sum(1))


def _begins_with_bytes(rows: HostArray, least: float) -> bool:
    """Whether the first of three does."""
    first, second = size_of(np.diff(rows, axis=1))
    (odd,) = np.nonzero(first > np.maximum(ABRUPT * second, least))
    run = np.split(odd, 1 + np.flatnonzero(np.diff(odd) > ABRUPT))[0]
    return bool(len(run) > 2 and run[0] < ABRUPT)
