"""Rows, columns and slices that are not the picture: frames, fading rims, and stuck or spoilt lines.

Each axis gets its *sources*: for every line, the one to show in its place, or -1 if it is set aside. A frame
holds exactly one value. So do a clipped background and a saturated object, but their shape tells them apart.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..backends.protocol import HostArray
from .places import WIDEST_LINE
from .probes import (
    ABRUPT,
    DRAWING_LEVELS,
    STANDS_OUT,
    STRAYS,
    Probes,
    grey_of,
    lie_at_border,
    size_of,
    within,
)
from .summaries import middle

WIDEST_MARGIN = 1 / 4
"""Of the image's side."""
WIDEST_RIM = 1 / 8
"""Of the image's side. What fades over more is light."""
WIDEST_END = 1 / 100
"""Of the image's side. So thin a strip along a whole border is no object."""
MOST_ODD = 3
"""Along an axis. More are a pattern, or a sensor's banding."""


def flat_lines(probes: Probes) -> list[HostArray] | None:
    """The sources, if some lines hold exactly one value."""
    sources = [_line_sources(lines.swapaxes(1, 2), probes.spread) for lines in probes.bundles]
    if math.prod((each >= 0).mean() for each in sources) < 0.5:
        sources = [np.where(each < 0, np.arange(len(each)), each) for each in sources]
    return None if all(lines.all() for lines in _sound_lines(sources)) else sources


def spoilt_lines(probes: Probes) -> list[HostArray] | None:
    """The sources, if some lines are far darker or brighter than the next, and cannot be the object."""
    with np.errstate(invalid="ignore", over="ignore"):
        if any(rims := [_rims(probes, axis) for axis in range(len(probes.shape))]):
            clear = [within(size, int(WIDEST_RIM * size)) for size in probes.shape]
            # The texture of a closely cropped rectangle is faint beside its edge.
            if probes.show_objects(clear, ABRUPT * probes.spread):
                return list(map(_without_ends, probes.shape, zip(rims, rims, strict=True)))
        if any(map(any, ends := [_spoilt_ends(probes, axis) for axis in range(len(probes.shape))])):
            return list(map(_without_ends, probes.shape, ends))
        mended = list(map(_odd_lines_mended, probes.bundles, probes.common_steps))
        sound = _sound_lines(mended)
        is_spoilt = not all(lines.all() for lines in sound)
        return mended if is_spoilt and probes.show_objects(sound, probes.spread) else None


def _sound_lines(sources: Sequence[HostArray]) -> list[HostArray]:
    """For each axis, whether each line shows itself."""
    return [each == np.arange(len(each)) for each in sources]


def _rims(probes: Probes, axis: int) -> int:
    """Their width along that axis. A filter's padding leaves one at both ends."""
    lines, reach = probes.bundles[axis], int(WIDEST_RIM * probes.shape[axis])
    inner, least = ~lie_at_border(probes.shape, axis), STANDS_OUT * probes.spread
    if reach < 2 or not inner.any() or not (first := _rim(lines[:, inner, : reach + 1], least)):
        return 0
    return min(first, _rim(lines[:, inner, : -reach - 2 : -1], least))


def _rim(lines: HostArray, least: float) -> int:
    """The width over which nearly all rise or fall from their start, if they then level off."""
    if (size_of(lines[..., -1] - lines[..., 0]) > ABRUPT * least).mean() < 1 / 2:
        return 0
    # From the steps, since objects would sway the lines' own medians.
    steps = np.median(np.diff(lines), 1)
    rises, sizes = size_of(steps.cumsum(1)), size_of(steps)
    if not (width := int(np.argmax((sizes < least / 2) & (np.arange(len(sizes)) > sizes.argmax())))):
        return 0
    moves = (lines[..., width] - lines[..., 0]).sum(0)
    is_common = max((moves > least).mean(), (moves < -least).mean()) > 1 - STRAYS
    is_gradual = width <= WIDEST_LINE or ABRUPT * rises[width // 2] > rises[width]
    return width if is_common and is_gradual and rises[width] > ABRUPT * least else 0


def _spoilt_ends(probes: Probes, axis: int) -> list[int]:
    """How many lines at each end are off all along, as they are while a scanning beam settles."""
    lines, reach = probes.bundles[axis], 2 * int(WIDEST_END * probes.shape[axis])
    ends = lines[..., : reach + 1], lines[..., : -reach - 2 : -1]
    return [_spoilt_end(grey_of(end) / len(lines), 2 * STANDS_OUT * probes.spread) for end in ends]


def _spoilt_end(lines: HostArray, least: float) -> int:
    """0 unless nearly all start that far from where they end, and have come close to it by halfway."""
    offsets = lines - lines[:, -1:]
    offsets = offsets[~np.isnan(offsets).any(1)]
    if max((offsets[:, 0] > least).sum(), (offsets[:, 0] < -least).sum()) <= (1 - STRAYS) * len(offsets):
        return 0
    sizes = abs(np.median(offsets, 0))
    width = int((2 * ABRUPT * sizes > sizes[0]).sum())
    return 2 * width if 2 * width < len(sizes) else 0  # Even its tail would show along a whole line.


def _without_ends(size: int, widths: Sequence[int]) -> HostArray:
    lines = np.arange(size)
    return np.where((lines >= widths[0]) & (lines < size - widths[1]), lines, -1)


def _odd_lines_mended(lines: HostArray, steps: HostArray) -> HostArray:
    """Such as a warm column or a slice that was exposed wrongly. No lens has blurred those."""
    sources = np.arange(lines.shape[2])
    runs = [
        (start, stop) for start, stop in itertools.pairwise(steps.tolist()) if stop - start <= WIDEST_LINE
    ]
    for start, stop in runs if len(steps) <= 2 * MOST_ODD else ():
        around = lines.take([start - 2, start - 1, start, stop, stop + 1], 2, mode="clip")
        before, into, _, after = size_of(np.median(np.diff(around), 1))
        across = size_of(np.median(around[..., 3] - around[..., 1], 1))
        is_whole = (ABRUPT * size_of(around[..., 2] - around[..., 1]) > into).mean() > 1 - STRAYS / 2
        is_abrupt = ABRUPT * max(before, across, after) < into
        if is_whole and is_abrupt:
            sources[start:stop] = _nearest_sound(start, stop)
    return sources


def _nearest_sound(start: int, stop: int) -> HostArray:
    return np.where(2 * np.arange(start, stop) < start + stop - 1, start - 1, stop)


def _line_sources(lines: HostArray, spread: float) -> HostArray:
    """From ``(channels, lines, probes)``."""
    count, sources = lines.shape[1], np.arange(lines.shape[1])
    # Another blemish may cross a line, but its strays are too few to spoil all of so many pairs.
    paired = lines[..., : 2 * math.ceil(STRAYS * lines.shape[2])]
    if lines.shape[2] <= DRAWING_LEVELS or not (paired[..., ::2] == paired[..., 1::2]).all(0).any():
        return sources
    known = (lines[0] == lines[0]).sum(1)
    values = np.take_along_axis(np.sort(lines), known[None, :, None] // 2, 2)
    flat = (lines == values).all(0).sum(1) > np.maximum((1 - STRAYS) * known, DRAWING_LEVELS)
    if not flat.any():
        return sources
    continues = np.r_[False, flat[1:] & flat[:-1] & (values[:, 1:] == values[:, :-1]).all((0, 2)), False]
    starts, stops = np.flatnonzero(flat & ~continues[:-1]), np.flatnonzero(flat & ~continues[1:]) + 1
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        beside = [line for line in (start - 1, stop) if 0 <= line < count]
        if not beside or flat[beside].any() or np.isinf(values[:, start]).any():
            continue
        # If the value runs on into the next line, it is the picture's own ground.
        gaps = size_of(lines[:, beside].astype(float) - values[:, [start]])
        gap = min((middle(each[each == each]) for each in gaps if (each == each).any()), default=0)
        if len(beside) == 1 and gap > 0:
            sources[start:stop] = -1
        elif stop - start <= WIDEST_LINE and gap > STANDS_OUT * spread:
            sources[start:stop] = _nearest_sound(start, stop)
    for way in 1, -1:
        sources[::way][: _margin(lines[:, ::way], values[:, ::way], flat[::way])] = -1
    return sources


def _margin(lines: HostArray, values: HostArray, flat: HostArray) -> int:
    """The width of a figure's, which holds a colour bar or labels and is blank again next to the picture."""
    is_blank, reach = flat & (values == values[:, :1]).all((0, 2)), int(WIDEST_MARGIN * len(flat))
    # Blank lines farther in are those of a page, or of a clipped background.
    if not (reach and is_blank[0]) or is_blank[reach:-reach].any():
        return 0
    width = int(np.flatnonzero(is_blank[:reach])[-1]) + 1
    return width if (lines[:, width] != values[:, 0]).any(0).mean() > 1 - STRAYS else 0
