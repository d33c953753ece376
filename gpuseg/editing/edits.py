"""Applying marks to a canvas, with a record of each pixel that they change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..backends.protocol import Array, Label
from .canvas import Canvas
from .marks import Region, pieces
from .structures import structure_at


class _Change(NamedTuple):
    array: Array
    places: tuple[Array, ...]
    before: Array
    after: int


@dataclass(eq=False)
class Edit:
    """One call of ``add`` or ``remove``. It holds the pixels that it changed, and no others."""

    marks: Sequence[Region]
    adds: bool
    exact: bool
    _changes: list[_Change] = field(default_factory=list, init=False)

    def apply(self, canvas: Canvas) -> None:
        """Wholly or, if it is interrupted, not at all."""
        try:
            for mark in self.marks:
                self._apply_mark(canvas, mark)
        except BaseException:
            self.undo()
            raise

    def undo(self) -> None:
        for array, places, before, _ in reversed(self._changes):
            array[places] = before

    def redo(self) -> None:
        for array, places, _, after in self._changes:
            array[places] = after

    def _apply_mark(self, canvas: Canvas, mark: Region) -> None:
        window, pixels = mark.window, mark.pixels & (canvas.labels[mark.window] != Label.IGNORED)
        # First, since it overrules the earlier marks that it covers.
        self._set(
            canvas, canvas.labels, Region(window, pixels), Label.OBJECT if self.adds else Label.BACKGROUND
        )
        wrong = _wrong_part(canvas, Region(window, pixels), self.adds)
        if self.exact:
            self._set(canvas, canvas.mask, wrong, self.adds)
            return
        # A stroke that crosses several mistakes means each, and the first may take in the next.
        for piece in pieces(wrong.points(canvas.backend), canvas.backend):
            if (rest := _wrong_part(canvas, piece, self.adds)).pixels.any():
                meant = structure_at(canvas, rest.trimmed(canvas.backend), self.adds)
                self._set(canvas, canvas.mask, meant, self.adds)

    def _set(self, canvas: Canvas, array: Array, region: Region, value: int) -> None:
        within = canvas.backend.xp.nonzero(region.pixels)
        places = tuple(offsets + side.start for offsets, side in zip(within, region.window, strict=True))
        self._changes.append(_Change(array, places, array[places], value))
        array[places] = value


def _wrong_part(canvas: Canvas, mark: Region, adds: bool) -> Region:
    return Region(mark.window, mark.pixels & (canvas.mask[mark.window] != adds))
