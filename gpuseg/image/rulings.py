"""Taking straight, even lines off a picture, at any slant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..caching import lazy
from .blemishes import Spans
from .slants import slid

PHASES = 16
"""In a pixel: the places at which the offsets are tabled."""
WIDEST_BRIDGE = 12
"""In pixels along a row, with the blur. Wider lines are only levelled."""
SLACK = 0.25
"""Of a ruling's height: how far real lines depart from their profile."""


@dataclass(frozen=True, eq=False)
class Ruling:
    axis: int
    """The one that its lines run most nearly along. Its rows lie across that."""
    slope: float
    first: float
    """Where the profiles begin, on the first row."""
    profiles: HostArray
    """``(channels, places)``: the offsets along a row."""

    @property
    def height(self) -> float:
        return float(abs(self.profiles.sum(0)).max())

    def applied(self, backend: Backend, stack: Array, corner: Sequence[int]) -> Array:
        """To the part of the image that begins at `corner`.

        Lines are jagged, bent, or hidden by objects. So a thin one also keeps between the pixels beside it.
        """
        xp, across = backend.xp, 1 - self.axis
        spans = [start + np.arange(size) for start, size in zip(corner, stack.shape[1:], strict=True)]
        down, along = map(backend.asarray, self._places(spans))
        places = down + along
        level = stack - backend.asarray(self._table.astype(stack.dtype)).take(places, 1)
        if not (gaps := self._gaps).any():
            return level
        own = backend.asarray(np.expand_dims(np.arange(len(spans[across]), dtype=np.int32), self.axis))
        back, ahead = (own + each.take(places) for each in backend.asarray(gaps))
        # At the border, the one side that a line has stands for both.
        beside = xp.where(back < 0, ahead, back), xp.where(ahead < own.size, ahead, back)
        before, after = (
            xp.take_along_axis(level, each.clip(0, own.size - 1)[None], 1 + across) for each in beside
        )
        most = backend.asarray(abs(self.profiles).max(1).astype(stack.dtype)[:, None, None])
        with np.errstate(invalid="ignore", over="ignore"):
            bridged = xp.fmin(xp.fmax(level, xp.fmin(before, after)), xp.fmax(before, after))
            return level + (bridged - level).clip(-most, most)

    def offsets_at(self, spans: Spans) -> HostArray:
        """In the part of the image that has these indices along each axis."""
        return self._table.take(np.add(*self._places(spans)), 1)

    def _places(self, spans: Spans) -> list[HostArray]:
        """Their sum is a pixel's place in the table."""
        grid = np.ix_(*spans)
        terms = -self.first - self.slope * grid[self.axis], grid[1 - self.axis]
        return [np.rint(PHASES * each).astype(np.int32) for each in terms]

    @lazy
    def _table(self) -> HostArray:
        channels, count = self.profiles.shape
        shifted = slid(self.profiles[:, None].repeat(PHASES, 1), np.arange(PHASES) / PHASES, count)
        return np.nan_to_num(shifted).swapaxes(1, 2).reshape(channels, -1)

    @lazy
    def _gaps(self) -> HostArray:
        """Like the table: the ways from within a thin line to the pixels before and after it."""
        is_raised = abs(self.profiles.sum(0)) > SLACK * self.height
        on_line = np.convolve(is_raised, np.ones(5), "same") > 0
        places = np.arange(len(on_line), dtype=np.int32)
        before = np.maximum.accumulate(np.where(on_line, 0, places))
        after = np.minimum.accumulate(np.where(on_line, places[-1], places)[::-1])[::-1]
        gaps = np.array([before - places, after - places]) * (after - before <= WIDEST_BRIDGE)
        return np.roll(gaps.repeat(PHASES, 1), -PHASES // 2, 1)
