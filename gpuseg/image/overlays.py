"""What was burnt into a picture: bars, arrows, text and parts of stuck lines.

They are strokes of exactly one value, in a picture that is otherwise noisy, and no lens has blurred their
edges. A few lines of pixels suggest the value, and only then is the whole picture searched for it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..backends.sampling import SAMPLE_SIZE
from .captions import find_captions
from .legends import LEAST_ASPECT, find_legends
from .places import SIDES, WIDEST_LINE, Places
from .probes import ABRUPT, STANDS_OUT, Probes, joined, size_of

SMOOTH_TURNS = 8
"""A row of a drawing on a shaded ground turns from rising to falling, or back, no more often."""
FADING_FACES = 6
"""Noise, or the edge of an object beneath, may give a drawn stroke a few."""
MOST_SHARE, MOST_OUTLINE = 0.05, 2
"""Of the picture's area, and of its outline. More strokes than that are the picture."""
MOST_VALUES, MOST_PIXELS = 3, 1 << 21
"""These bound the search."""


class Readable(Protocol):
    """A stack, wherever it is kept. Places are flat positions."""

    def holding(self, value: HostArray) -> HostArray:
        """The places of the pixels of one value, in order."""

    def at(self, places: HostArray) -> HostArray:
        """``(channels, places)``."""


class Overlay(NamedTuple):
    indices: HostArray
    """``(2, n)``."""
    beneath: HostArray
    """What to show there: the nearest sound pixel if a gap would cut an object in two, and else NaN."""

    def uncovered(self, backend: Backend, stack: Array, corner: Sequence[int]) -> Array:
        """The part of the image that begins at `corner`, without it."""
        within = self.indices - np.c_[list(corner)]
        is_here = ((within >= 0) & (within < np.c_[list(stack.shape[1:])])).all(0)
        stack = stack.copy()
        stack[:, *backend.asarray(within[:, is_here])] = backend.asarray(self.beneath[:, is_here])
        return stack


def find_overlay(probes: Probes, canvas: Readable) -> Overlay | None:
    """In a 2D image."""
    if not len(flat := drawn_places(probes, canvas)):
        return None
    places = Places(flat, (probes.shape[0], probes.shape[1]))
    stand_ins = places.stand_ins()
    return Overlay(places.indices, np.where(stand_ins < 0, np.nan, canvas.at(stand_ins.clip(0))))


def drawn_places(probes: Probes, canvas: Readable) -> HostArray:
    """Those of a plane's overlays, in order."""
    shape, none = (probes.shape[0], probes.shape[1]), np.zeros(0, int)
    if min(shape) <= 2 * WIDEST_LINE:
        return none
    with np.errstate(invalid="ignore", over="ignore"):
        # All lines are read as one, since a few false steps where they meet do no harm.
        suspects, least = _suspects(joined(probes.bundles), probes.spread)
        suspects = [
            each for each in suspects if _is_rare_amid_noise(probes.bundles[1], each, math.prod(shape))
        ]
        found = [_Flats(canvas, shape, value, least).drawn() for value in suspects]
        found += [*find_legends(probes, canvas.at, found), *find_captions(probes, canvas.at)]
    return np.unique(np.concatenate(found)) if found else none


def _suspects(probes: HostArray, spread: float) -> tuple[list[HostArray], float]:
    """The values of flat runs between sharp edges, and the least step that is an edge."""
    steps = size_of(probes[:, 1:] - probes[:, :-1])
    some = steps[:: len(steps) // SAMPLE_SIZE + 1]
    some = some[np.isfinite(some)]
    if not some.any():
        return [], 0.0
    least = float(max(STANDS_OUT * spread, ABRUPT * some.mean(), ABRUPT * some[some > 0].min()))

    jumps = np.flatnonzero(steps > least)
    before, after = jumps[:-1], jumps[1:]
    is_run = (probes[:, before + 1] == probes[:, after]).all(0)
    for end, beyond in (before, before - 1), (after, after + 1):
        is_run &= ABRUPT * steps.take(beyond, mode="clip") < steps[end]
    if (after - before)[is_run].sum() < LEAST_ASPECT:
        return [], least
    moves = np.cumsum(steps != 0)
    is_run &= moves[after] - moves[before] == 1
    values, lengths = probes[:, after[is_run]], (after - before)[is_run]
    keys = np.cos(np.arange(len(values))) @ values  # No two colours share one.
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    weights = np.bincount(kind, lengths)

    suspects = []
    for chosen in np.argsort(-weights, kind="stable")[:MOST_VALUES]:
        value = values[:, [first[chosen]]]
        # Thin objects with noise on them make runs too, of many near values.
        near = lengths[size_of(values - value) < least].sum()
        if weights[chosen] >= max(LEAST_ASPECT, near / 2):
            suspects.append(value)
    return suspects, least


def _is_rare_amid_noise(rows: HostArray, value: HostArray, size: int) -> bool:
    holds = (rows == value[..., None]).all(0)
    slopes = np.sign(np.diff(np.where(holds, np.nan, rows.sum(0))))
    turns = np.count_nonzero(np.diff(slopes[abs(slopes) > 0]))
    return bool(holds.mean() * size < MOST_PIXELS and turns > SMOOTH_TURNS * len(slopes))


class _Flats:
    """The pieces of the picture that hold one value, and the faces that bound them."""

    def __init__(self, canvas: Readable, shape: tuple[int, int], value: HostArray, least: float) -> None:
        self.canvas, self.value, self.least = canvas, value, least
        self.places = places = Places(canvas.holding(value), shape)
        self.piece = places.groups((1, 0), (0, 1), (1, 1), (1, -1))
        self.rims = [np.flatnonzero(places.number(places.moved(*side)) < 0) for side in SIDES]
        self.piece_of_face, self.area = self.piece[np.concatenate(self.rims)], np.bincount(self.piece)

    def drawn(self) -> HostArray:
        """The places of those that are overlays."""
        places, area, outline = self.places, self.area, self._count(None)
        is_large = area >= 2 * LEAST_ASPECT
        is_long = is_large & (outline**2 * LEAST_ASPECT >= area * (2 + 2 * LEAST_ASPECT) ** 2)
        if not is_long.any():
            return places.flat[:0]

        first, second = self._beyond_faces()
        step, farther = size_of(first - self.value), size_of(second - self.value)
        is_sharp = (step > self.least) & (ABRUPT * size_of(first - second) < step)
        half = self._count(farther > 0) / 2  # A narrow gap between strokes shows nothing.
        is_crisp = self._count(is_sharp) > half
        is_stroke = is_long & is_crisp
        # Where round things are as flat and as sharp, that is how the picture's own objects look.
        if (
            2 * area[is_stroke].sum() <= area[is_large & is_crisp].sum()
            or area[is_stroke].sum() > MOST_SHARE * math.prod(places.shape)
            or outline[is_stroke].sum() > MOST_OUTLINE * 2 * sum(places.shape)
        ):
            return places.flat[:0]

        # A piece that fades into the picture anywhere is saturated, though a stuck line may run through it.
        is_whole = is_stroke & (self._count(2 * step < np.maximum(farther, self.least)) < FADING_FACES)
        is_drawn = is_whole[self.piece] | (is_stroke[self.piece] & self._on_lines())
        # The letters of a caption may be smoothed, but over one pixel only.
        ground = np.median(step[is_sharp & is_stroke[self.piece_of_face]])
        is_letter = ~is_stroke & (self._count(ABRUPT * (ground - farther) < ground) > half)
        letters = Places(places.flat[is_letter[self.piece] & self._near(is_whole)], places.shape)
        rimmed = (letters.moved(rows, columns) for rows in (-1, 0, 1) for columns in (-1, 0, 1))
        return np.concatenate([places.flat[is_drawn], *rimmed])

    def _count(self, faces: HostArray | None) -> HostArray:
        return np.bincount(self.piece_of_face, faces, len(self.area))

    def _beyond_faces(self) -> list[HostArray]:
        """The first pixel beyond each, and the second."""
        outward = [
            self.places.moved(reach * rows, reach * columns)[rim]
            for reach in (1, 2)
            for (rows, columns), rim in zip(SIDES, self.rims, strict=True)
        ]
        return np.split(self.canvas.at(np.concatenate(outward)), 2, axis=1)

    def _on_lines(self) -> HostArray:
        """Whether each place is part of a thin row or column."""
        runs = (self.places.groups(way) for way in SIDES[::2])
        width, length = np.sort([np.bincount(run)[run] for run in runs], axis=0)
        return np.asarray((width <= WIDEST_LINE) & (length >= LEAST_ASPECT * WIDEST_LINE))

    def _near(self, chosen: HostArray) -> HostArray:
        """Whether each place lies within a chosen piece's length of it."""
        indices, near = self.places.indices, np.zeros(len(self.piece), bool)
        for number in np.flatnonzero(chosen):
            own = indices[:, self.piece == number]
            low, high = own.min(1, keepdims=True), own.max(1, keepdims=True)
            reach = (high - low).max()
            near |= ((indices >= low - reach) & (indices <= high + reach)).all(0)
        return near
