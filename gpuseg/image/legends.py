"""Scale bars that JPEG has roughened, with their captions, and the boxes that scale bars are drawn in.

Each is an upright rectangle of black or white with sharp sides, along one of the image's borders.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from .probes import FULL_SCALES, Probes, probe_grids

LEAST_STEP = 0.12
"""Of the way from black to white."""
PURE = 0.2
"""The share of the fill that must be within 1% of black or white, where JPEG's ripples are clipped."""
BAND = 1 / 4
"""Of the image, along each border."""
SOUND = 0.75
"""The share of a side that must be sharp. Objects may touch the rest."""
LEAST_ASPECT, LEAST_LENGTH = 4, 16
RIPPLES = 4
"""How far JPEG disturbs the picture around a stroke: half a block."""
MOST_TRIED = 3


class _Suspect(NamedTuple):
    """A stretch of a row where black or white begins."""

    row: int
    first: int
    last: int
    ink: float


def find_legends(
    probes: Probes, read: Callable[[HostArray], HostArray], known: Sequence[HostArray]
) -> Iterator[HostArray]:
    """The flat places of each, given a way to read the stack at flat places.

    Bars wholly among the `known` places have one value, which marks them and their captions more closely.
    """
    (height, width), (down, across) = probes.shape, (lines.swapaxes(1, 2) for lines in probes.bundles)
    yield from _lying_legends(down, width, (width, 1), read, known)
    yield from _lying_legends(across, height, (1, width), read, known)


def _lying_legends(
    down: HostArray,
    width: int,
    strides: tuple[int, int],
    read: Callable[[HostArray], HostArray],
    known: Sequence[HostArray],
) -> Iterator[HostArray]:
    """From some columns of the image or of its transpose, whose rows and columns have these `strides`."""
    height, brightest = down.shape[1], np.fmax.reduce(down, None)
    white = next((white for white in FULL_SCALES if brightest <= white), None)
    if white is None or np.fmin.reduce(down, None) < 0 or width < 2 * down.shape[2]:
        return
    columns, reach = probe_grids((height, width))[1][1], int(BAND * height)
    for row, first, last, ink in _suspects(down / white)[:MOST_TRIED]:
        top = _places(np.array([row - 1, row]), np.arange(columns[first], columns[last]), strides)
        if _begins(_away(read(top.ravel()) / white, ink).reshape(top.shape)).mean() < 1 / 2:
            continue  # The columns agreed by chance. A window costs far more to read.
        rows = np.arange(max(row - reach // 2, 0), min(row + reach, height))
        start, stop = max(columns[first] - width // 8, 0), min(columns[last] + width // 8, width)
        places = _places(rows, np.arange(start, stop), strides)
        away = _away(read(places.ravel()) / white, ink).reshape(places.shape)
        is_known = np.isin(places, np.concatenate([[-1], *known]))
        yield places[_legend(away, row - rows[0], columns[first : last + 1] - start, is_known)]


def _places(rows: HostArray, columns: HostArray, strides: tuple[int, int]) -> HostArray:
    return np.add.outer(rows * strides[0], columns * strides[1])


def _away(stack: HostArray, ink: float) -> HostArray:
    """How far pixels are from black or white, alpha aside. JPEG tints them, so one pure channel will do."""
    each = abs(stack[: 3 if len(stack) > 2 else 1] - ink)
    away = each.mean(0) if len(each) > 1 else each[0]
    return np.where((each.min(0) < 0.01) & (away < LEAST_STEP), 0, away)


def _begins(away: HostArray) -> HostArray:
    """Where ink does, from each row to the next."""
    return (away[:-1] - 2 * away[1:] > LEAST_STEP) & (away[1:] < 2 * LEAST_STEP)


def _suspects(columns: HostArray) -> list[_Suspect]:
    """The widest first."""
    found = []
    for ink in 0, 1:
        away = _away(columns, ink)
        if not 0 < np.count_nonzero(away == 0) < away.size / 8:
            continue
        begins = _begins(away)
        begins[int(BAND * len(away)) : -int(BAND * len(away))] = False
        rows, ends = np.nonzero(np.diff(begins, prepend=False, append=False))
        found += [
            _Suspect(row + 1, first, stop - 1, ink)
            for row, (first, stop) in zip(rows[::2], ends.reshape(-1, 2), strict=True)
            if 1 < stop - first <= away.shape[1] / 2
        ]
    return sorted(found, key=lambda each: each.first - each.last)


def _legend(away: HostArray, top: int, columns: HostArray, is_known: HostArray) -> HostArray:
    """In a window of distances from the ink, given some pixels along its top."""
    from scipy import ndimage

    found, step = np.zeros(away.shape, bool), np.median(away[top - 1, columns])
    inked, middle = away < step / 2, columns[len(columns) // 2]
    left, right = middle + 1 - _run(inked[top, middle::-1]), middle + _run(inked[top, middle:])
    # A box is whole down its side, and a bar may have ticks there.
    for column in left, middle:
        bottom = top + _run(inked[top:, column]) if right - left >= LEAST_LENGTH else top
        box = np.s_[top:bottom, left:right]
        if bottom == top or not _is_rectangle(away, inked, box):
            continue
        is_solid = inked[box].mean() > 0.98
        is_bar = is_solid and not is_known[box].all() and right - left >= LEAST_ASPECT * (bottom - top)
        if is_bar or (not is_solid and ndimage.label(~inked[box])[1] > 2):
            found[box] = True
            return _with_caption(away, step, found, right - left) if is_bar else found
    return found


def _run(inked: HostArray) -> int:
    return int(np.append(inked, False).argmin())


def _is_rectangle(away: HostArray, inked: HostArray, box: tuple[slice, slice]) -> bool:
    if (away[box][inked[box]] == 0).mean() < PURE:
        return False
    is_sharp = []
    for lines, (across, along) in (away, box), (away.T, box[::-1]):
        for inner, outward in (across.start, -1), (across.stop - 1, 1):
            if 0 <= inner + 2 * outward < len(lines):
                own, next_to, beyond = lines[inner + outward * np.arange(3), along]
                is_sharp.append(next_to - own > np.maximum(2 * abs(beyond - next_to), own))
    return bool(is_sharp and np.concatenate(is_sharp).mean() > SOUND)


def _with_caption(away: HostArray, step: float, bar: HostArray, length: int) -> HostArray:
    """A bar, the thin strokes close to it that come near its ink, and their ripples."""
    from scipy import ndimage

    widest = max(bar.sum(0).max(), 3) + 2
    strokes = ndimage.black_tophat(np.nan_to_num(away, nan=step), widest) > step / 3
    pieces, count = ndimage.label(strokes & ~bar, np.ones((3, 3)))
    near = ndimage.maximum_filter(bar, length // 2 + 4 * LEAST_LENGTH)
    is_letter = np.bincount(pieces[away < step / 2], minlength=count + 1) > 0
    is_letter[pieces[~near]] = is_letter[0] = False
    if not is_letter.any():
        return bar  # It may be part of a stuck line, which is filled in only while it is thin.
    return np.asarray(ndimage.maximum_filter(is_letter[pieces] | bar, 2 * RIPPLES + 1))
