"""Correcting a mask by clicks and strokes: `Editor`."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from ..backends import handle
from ..backends.protocol import Array, Label
from ..checks import check_choice, check_number
from ..editing.canvas import Canvas
from ..editing.edits import Edit
from ..editing.marks import Region, check_where, pieces
from ..engine.settings import Settings, check_settings, split_options
from ..image.arrays import is_chunked, upload
from ..image.hints import check_mask
from ..image.inputs import Inputs, check_inputs
from ..image.loading import load
from ..image.picture import Picture
from ..models import Model, UserModel
from ..models.custom import as_given
from ..results.result import Result
from ..results.source import Source
from ..search.answers import find_answer


class Editor:
    """Segment an image, and then correct the mask by pointing at its mistakes.

    A mark changes the structure that it lies on, out to that structure's edges, and nothing that is not
    joined to it. Its own pixels keep their side until a later mark covers them.

    Parameters
    ----------
    image, model
        As for `segment`, but in memory.
    mask : array of bool, optional
        A mask to correct, in place of the one that `segment` finds.
    **options
        Those of `segment`. ``seeds`` are the first marks. A ``box`` bounds only the first mask, so
        a mark can add what lies beyond it. Nothing outside ``roi`` is ever object.

    Examples
    --------
    >>> import numpy as np, gpuseg
    >>> rows, columns = np.indices((64, 96))
    >>> discs = np.hypot(rows - 32, columns % 48 - 24) < 12
    >>> editor = gpuseg.Editor(discs + np.random.default_rng(0).normal(0, 0.1, discs.shape))
    >>> editor.remove((30, 70))
    >>> len(editor.result.objects())
    1
    >>> editor.undo(), len(editor.result.objects())
    (True, 2)
    """

    _result: Result | None

    def __init__(
        self, image: Any, model: str | Model | UserModel = "auto", *, mask: Any = None, **options: Any
    ) -> None:
        if is_chunked(image):
            raise TypeError("Editor needs an image in memory: compute the part that you want to correct")
        of_run, described = split_options("Editor", options)
        settings = check_settings(model, **of_run)
        self._backend = backend = settings.backend
        inputs = check_inputs(image, backend, **described)
        with backend.device_of(image):
            given = None if mask is None else check_mask("mask", mask, inputs.shape, backend)
            self._problem = load(inputs, backend, settings.intensities)
            self._picture = picture = _whole_picture(inputs, self._problem.picture)
            window = picture.frame.window
            self._given = None if given is None else upload(given[window] != 0, backend)
            self._seeds = _seeds_on(picture, inputs.seeds)
            self._source = Source.copied_from(inputs, window)
            self._solve(settings, [])
        # Splitting objects imports this on first use, which would double the time of the first click.
        import_module("scipy.sparse.csgraph")

    @property
    def result(self) -> Result:
        """The mask as it is now. Later edits leave it alone.

        Its ``model``, ``confidence`` and ``history`` are those of the mask before any mark.
        """
        if self._result is None:
            self._result = self._snapshot()
        return self._result

    @property
    def smoothness(self) -> float:
        """Set it to segment again, and apply the marks again. What was undone can then not be redone."""
        return self._settings.smoothness

    @smoothness.setter
    def smoothness(self, smoothness: float) -> None:
        check_number("smoothness", smoothness)
        if smoothness != self.smoothness:
            with self._backend.device_of(self._seeds):
                self._solve(replace(self._settings, smoothness=float(smoothness)), self._done)

    def add(self, where: Any, *, exact: bool = False) -> None:
        """Make the structure at `where` object.

        Parameters
        ----------
        where : array
            A boolean mask of the image's spatial shape, one point, or ``(n, axes)`` points, in pixels
            and in array order. A stroke means every structure that it crosses.
        exact : bool
            Change only those pixels, as a plain brush does.

        Raises
        ------
        ValueError
            If a point is not in the image, or if none can be object, being outside ``roi`` or NaN.
        """
        self._edit(where, True, exact)

    def remove(self, where: Any, *, exact: bool = False) -> None:
        """Make the structure at `where` background. The arguments are those of `add`."""
        self._edit(where, False, exact)

    def undo(self) -> bool:
        """Take back the last `add` or `remove`, with its marks. False if there is none."""
        if not self._done:
            return False
        with self._backend.device_of(self._seeds):
            self._done[-1].undo()
        self._undone.append(self._done.pop())
        self._result = None
        return True

    def redo(self) -> bool:
        """Bring back what `undo` last took. False if there is nothing, as after a new mark."""
        if not self._undone:
            return False
        with self._backend.device_of(self._seeds):
            self._undone[-1].redo()
        self._done.append(self._undone.pop())
        self._result = None
        return True

    def _solve(self, settings: Settings, earlier: list[Edit]) -> None:
        """Nothing changes until all has worked, since a callback may raise to cancel."""
        answer = find_answer(self._problem, settings)
        canvas = Canvas.of(self._picture, self._seeds, answer, self._given)
        edits = [replace(edit) for edit in earlier]
        for edit in edits:
            edit.apply(canvas)
        self._settings, self._answer, self._canvas = settings, answer, canvas
        self._done, self._undone = edits, list[Edit]()
        self._result = None

    def _edit(self, where: Any, adds: bool, exact: bool) -> None:
        check_choice("exact", exact, (False, True))
        with self._backend.device_of(self._seeds):
            edit = Edit(self._marks_at(where, adds), adds, exact)
            edit.apply(self._canvas)
        self._done.append(edit)
        self._undone, self._result = [], None

    def _marks_at(self, where: Any, adds: bool) -> list[Region]:
        frame, labels = self._picture.frame, self._canvas.labels
        points = check_where(where, frame.shape, self._backend) - [side.start for side in frame.window]
        marks = pieces(points[np.all((points >= 0) & (points < labels.shape), axis=1)], self._backend)
        can_be_object = ((mark.pixels & (labels[mark.window] != Label.IGNORED)).any() for mark in marks)
        if adds and len(points) and not any(can_be_object):
            raise ValueError("where marks only pixels that are never object: outside roi, NaN or masked")
        return marks

    def _snapshot(self) -> Result:
        answer, frame, backend = self._answer, self._picture.frame, self._backend
        with backend.device_of(self._seeds):
            mask, is_given = self._canvas.mask.copy(), self._given is not None
            reason = "hint only" if is_given else answer.reason
            if self._done:
                reason = "no object" if not mask.any() else "rested" if reason == "no object" else reason
            return Result(
                mask=frame.give_back(frame.whole(mask)),
                model=as_given(answer.model),
                backend=backend.name,
                history=answer.history,
                reason=reason,
                confidence=0.0 if is_given else answer.overall_confidence,
                spacing=frame.spacing,
                _backend=handle(backend),
                _source=self._source,
            )


def _whole_picture(inputs: Inputs, first: Picture) -> Picture:
    """With what a box cut off and what was set aside as a blemish, since a mark overrules both."""
    if inputs.box is None and first.complete:
        return first
    return load(replace(inputs, box=None, init=None, seeds=None), first.backend, clean=False).picture


def _seeds_on(picture: Picture, seeds: Array | None) -> Array:
    if seeds is None:
        return picture.labels
    return picture.labels | upload(seeds[picture.frame.window], picture.backend, "uint8")
