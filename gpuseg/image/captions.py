"""Lines of text along a border, such as a time stamp. Smoothing leaves few of their pixels one value.

They are the very brightest or darkest thing, and sharp. Their pieces are thin, and stand on one baseline.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from .legends import BAND, MOST_TRIED
from .probes import STRAYS, Probes, grey_of, line_origins, within
from .summaries import middle

LOWEST, HIGHEST = 6, 64
"""A letter's height, in pixels."""
FEWEST_LETTERS, MOST_LETTERS = 3, 48
"""In a line, and in all."""
REACH = HIGHEST, 8 * HIGHEST
"""Of the window that is read around an edge."""
SHARP = 0.6
"""Of the way from the ground to the ink: what an edge climbs within two pixels."""
INK = 0.98
"""Of that way. JPEG disturbs it a little."""
STROKE = 1 / 8
"""Of a letter's height: half the width of a bold one's."""


def find_captions(probes: Probes, read: Callable[[HostArray], HostArray]) -> Iterator[HostArray]:
    """The flat places of a box around each, given a way to read the stack at flat places."""
    shape = np.array(probes.shape)
    margins = (BAND * shape).astype(int)
    for sign, edges in _edges_to_ink(probes) if margins.min() > 2 * LOWEST else ():
        is_inner = ((edges >= margins) & (edges < shape - margins)).all(1)
        lines = {}
        for places in _windows(edges[~is_inner], is_inner.sum(), shape):
            for box, letters in _lines_of_text(sign * read(places.ravel()).sum(0).reshape(places.shape)):
                lines[places[box][0, 0]] = places[box].ravel(), letters
        # Dark words with nothing else may be a page's.
        if 0 < sum(letters for _, letters in lines.values()) <= MOST_LETTERS and (
            sign > 0 or probes.show_objects(list(map(within, shape, margins)), probes.spread)
        ):
            yield from (places for places, _ in lines.values())


def _windows(edges: HostArray, inner_edges: int, shape: HostArray) -> Iterator[HostArray]:
    """The flat places of each, where edges are many. If the middle has some too, they are the picture's."""
    for _ in range(MOST_TRIED):
        if STRAYS * len(edges) <= inner_edges:
            return
        bands = edges[:, 0] // LOWEST
        centre = edges[np.bincount(bands)[bands].argmax()]
        rows, columns = map(np.arange, np.maximum(centre - REACH, 0), np.minimum(centre + REACH, shape))
        yield np.add.outer(rows * shape[1], columns)
        edges = edges[(abs(edges - centre) > np.divide(REACH, 2)).any(1)]


def _edges_to_ink(probes: Probes) -> Iterator[tuple[int, HostArray]]:
    """For light and for dark ink: the ``(n, 2)`` places at which the lines meet it sharply."""
    values = probes.overview.sum(0)
    if not len(values := values[np.isfinite(values)]):
        return
    ground, bundles = middle(values), list(map(grey_of, probes.bundles))
    for sign, extreme in (1, np.fmax), (-1, np.fmin):
        least = SHARP * sign * (extreme.reduce([extreme.reduce(each, None) for each in bundles]) - ground)
        if least > probes.least_spike * len(probes.overview):
            edges = [
                _edges(sign * (each - ground), least, probes.shape, axis) for axis, each in enumerate(bundles)
            ]
            yield sign, np.vstack(edges)


def _edges(heights: HostArray, least: float, shape: tuple[int, ...], axis: int) -> HostArray:
    before, after = heights[:, :-2], heights[:, 2:]
    line, place = np.divmod(np.flatnonzero(np.maximum(before, after) > least), before.shape[1])
    is_sharp = abs(after[line, place] - before[line, place]) > least
    edges = line_origins(shape, axis)[:, line[is_sharp]]
    edges[axis] = place[is_sharp] + 1
    return edges.T


def _lines_of_text(window: HostArray) -> Iterator[tuple[tuple[slice, slice], int]]:
    """The box and the letters of each, in a window whose ink is its greatest value."""
    from scipy import ndimage

    known = window[np.isfinite(window)]
    if not len(known) or known.max() == (ground := middle(known)):
        return
    pieces = _Pieces.of(np.nan_to_num((window - ground) / (known.max() - ground), posinf=0, neginf=0))
    if pieces.are_letters.sum() > MOST_LETTERS:
        return
    (tops, bottoms), (lefts, rights) = pieces.bounds
    for baseline in np.unique(bottoms[pieces.are_letters]):
        stand_on_it = pieces.are_letters & (abs(bottoms - baseline) <= 1)
        height = baseline - tops[stand_on_it].min()
        # Marks, and letters that hang lower or touch something, belong to the line too.
        are_level = (tops >= baseline - 3 * height // 2) & (bottoms <= baseline + height // 2)
        columns = np.arange(window.shape[1])[:, None]
        is_near = (
            (columns >= lefts[are_level] - height // 2) & (columns < rights[are_level] + height // 2)
        ).any(1)
        for (span,) in ndimage.find_objects(ndimage.label(is_near)[0]):
            own = are_level & (lefts >= span.start) & (rights <= span.stop)
            letters, area = own & stand_on_it, pieces.areas[own].sum()
            is_text = letters.sum() >= FEWEST_LETTERS and 2 * pieces.areas[letters].sum() > area
            if is_text and pieces.inked[letters].sum() > STRAYS * area:
                yield np.s_[max(tops[own].min() - 2, 0) : bottoms[own].max() + 2, span], letters.sum()


class _Pieces(NamedTuple):
    """Of what lies over halfway to the ink."""

    bounds: HostArray
    """``(axes, start and stop, pieces)``."""
    areas: HostArray
    inked: HostArray
    """How many of their pixels have the very ink."""
    are_letters: HostArray

    @classmethod
    def of(cls, heights: HostArray) -> "_Pieces":
        from scipy import ndimage

        numbers = ndimage.label(heights > 1 / 2, np.ones((3, 3)))[0]
        boxes = [[(side.start, side.stop) for side in box] for box in ndimage.find_objects(numbers)]
        bounds, pixels = np.transpose(boxes, (1, 2, 0)), numbers > 0
        lows, highs = (_extreme_around(heights, each)[pixels] for each in (np.minimum, np.maximum))
        on_rim = lows <= 1 / 2
        is_sharp = on_rim & (highs - lows > SHARP)
        counted = None, on_rim, is_sharp, heights[pixels] > INK
        area, outline, sharp, inked = (np.bincount(numbers[pixels] - 1, each) for each in counted)
        height, width = np.diff(bounds, axis=1)[:, 0]
        fits = (height >= LOWEST) & (height <= HIGHEST) & (width < 2 * height)
        is_thin = area <= np.maximum(STROKE * height, 1 + 2 * STRAYS) * outline
        return cls(bounds, area, inked, fits & is_thin & (2 * sharp > outline))


def _extreme_around(values: HostArray, extreme: np.ufunc) -> HostArray:
    """Of each 3 by 3 pixels. SciPy's filters take several times as long."""
    for _ in range(2):
        pairs = extreme(values[1:], values[:-1])
        values = np.concatenate([pairs[:1], extreme(pairs[1:], pairs[:-1]), pairs[-1:]]).T
    return values
