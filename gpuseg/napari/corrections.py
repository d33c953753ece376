"""A Labels layer that shows a draft, and passes it the strokes that are painted there."""

from collections.abc import Callable
from functools import partial

import numpy as np
from app_model.types import KeyCode, KeyMod
from napari.layers import Labels
from qtpy.QtCore import QTimer

from .drafts import Draft
from .jobs import Jobs

UNDO, REDO = KeyMod.CtrlCmd | KeyCode.KeyZ, KeyMod.CtrlCmd | KeyMod.Shift | KeyCode.KeyZ


class Correction:
    """`follows_edges` is asked at each stroke.

    `shown` is told when the layer has caught up with the draft, and whether a job failed on the way.
    """

    def __init__(
        self,
        layer: Labels,
        draft: Draft,
        jobs: Jobs,
        follows_edges: Callable[[], bool],
        shown: Callable[["Correction", bool], object],
    ) -> None:
        self.layer, self.draft = layer, draft
        self._jobs, self._follows_edges, self._shown = jobs, follows_edges, shown
        self._known = np.array(layer.data)
        """The layer as it would be without the strokes that have not been passed on."""
        self._pending = 0
        self._is_attached, self._has_failed = True, False
        layer.events.paint.connect(self._on_stroke)
        # napari's own undo knows of the brush's pixels, but not of what followed from them.
        layer.bind_key(UNDO, lambda _: self.undo())
        layer.bind_key(REDO, lambda _: self.redo())

    @property
    def is_busy(self) -> bool:
        return self._pending > 0

    @property
    def fits(self) -> bool:
        """False once a script has given the layer another kind of data."""
        return isinstance(self.layer.data, np.ndarray) and self.layer.data.shape == self._known.shape

    @property
    def is_automatic(self) -> bool:
        """Whether the layer holds a mask that owes nothing to the user's hand."""
        return self.fits and not self.draft.can_undo and np.array_equal(self.layer.data, self.draft.labels)

    def detach(self) -> None:
        """Leave a plain Labels layer."""
        self._is_attached = False
        self.layer.events.paint.disconnect(self._on_stroke)
        for key in UNDO, REDO:
            self.layer.bind_key(key, None)

    def undo(self) -> None:
        self._change("Undoing", self.draft.undo)

    def redo(self) -> None:
        self._change("Redoing", self.draft.redo)

    def smooth(self, smoothness: float) -> None:
        self._change("Smoothing", partial(self.draft.smooth, smoothness))

    def take_strokes(self, exact: bool = True) -> None:
        """Pass on what has changed in the layer, whether by the brush or by a script."""
        if not (self.fits and self._is_attached):
            return
        now, known = (self.draft.scene.frames_of(each) for each in (self.layer.data, self._known))
        places = np.unravel_index(np.flatnonzero(now != known), now.shape)
        known[places] = values = now[places]
        for adds in True, False:
            if len(points := np.column_stack(places)[(values != 0) == adds]):
                self._submit("Correcting", partial(self.draft.mark, points, adds, exact))

    def _on_stroke(self) -> None:
        # Outside a drag, napari tells of a change just before it makes it.
        self._pending += 1
        QTimer.singleShot(0, self._after_stroke)

    def _after_stroke(self) -> None:
        self.take_strokes(exact=not self._follows_edges())
        self._catch_up(True)

    def _change(self, title: str, work: Callable[[], None]) -> None:
        self.take_strokes()
        self._submit(title, work)

    def _submit(self, title: str, work: Callable[[], None]) -> None:
        self._pending += 1
        self._jobs.submit(title, work, always=self._catch_up)

    def _catch_up(self, has_worked: bool) -> None:
        """It waits for the last job, and leaves alone a stroke that is still being drawn."""
        self._pending -= 1
        self._has_failed |= not has_worked
        if self.is_busy or not self._is_attached:
            return
        if self.fits:
            stale = self._known != self.draft.labels
            np.copyto(self.layer.data, self.draft.labels, where=stale & (self.layer.data == self._known))
            np.copyto(self._known, self.draft.labels)
            self.layer.refresh()
        has_failed, self._has_failed = self._has_failed, False
        self._shown(self, has_failed)
