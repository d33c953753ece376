"""A scene's mask while it is being corrected. All of this runs on the jobs' thread."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..api.editor import Editor
from ..api.series import Series, segment_series
from ..backends.protocol import HostArray
from ..results.result import Result
from ..results.tables import Table
from ..series.packing import Packed
from ..series.records import Record
from .scenes import Scene

Report = Callable[[int, int], None]
"""Gets the frames that are done, and how many there are."""


class Draft:
    """Of one image. Points and masks have time first, as for a series of one frame."""

    def __init__(self, scene: Scene, report: Report, **options: Any) -> None:
        self.scene, self.smoothness = scene, options.pop("smoothness")
        self._report, self._options = report, scene.options | options
        self._editors: dict[int, Editor] = {}
        self._done: list[list[int]] = []
        """The frames of each stroke."""
        self._undone: list[list[int]] = []
        self.labels = np.zeros(scene.shape, bool)
        self._masks = scene.frames_of(self.labels)
        self._segment(self.smoothness)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def mark(self, points: HostArray, adds: bool, exact: bool) -> None:
        frames: list[int] = []
        try:
            for time in np.unique(points[:, 0]).tolist():
                editor = self._editor(time)
                (editor.add if adds else editor.remove)(points[points[:, 0] == time, 1:], exact=exact)
                self._masks[time] = editor.result.mask
                frames.append(time)
        finally:
            if frames:
                self._done.append(frames)
                self._undone.clear()

    def undo(self) -> None:
        self._move(self._done, self._undone, Editor.undo)

    def redo(self) -> None:
        self._move(self._undone, self._done, Editor.redo)

    def smooth(self, smoothness: float) -> None:
        self._segment(smoothness)
        self.smoothness = smoothness
        self._undone.clear()

    def objects(self, split: bool) -> tuple[HostArray, Table]:
        objects = self._editors[0].result.objects(split)
        return self.scene.as_labels(objects.labels, "int32"), objects.table

    def _segment(self, smoothness: float) -> None:
        if not self._editors:
            self._editors[0] = Editor(self.scene.frame(), smoothness=smoothness, **self._options)
        self._editors[0].smoothness = smoothness
        result = self._editors[0].result
        self._masks[0], self.model, self.confidences = (
            result.mask,
            result.model,
            np.array([result.confidence]),
        )

    def _editor(self, time: int) -> Editor:
        return self._editors[time]

    def _move(self, source: list[list[int]], target: list[list[int]], step: Callable[[Editor], bool]) -> None:
        if source:
            target.append(source.pop())
            for time in target[-1]:
                step(self._editors[time])
                self._masks[time] = self._editors[time].result.mask


class SeriesDraft(Draft):
    """A stroke corrects the frame that it is on. Such a frame keeps its mask when the smoothness changes."""

    def objects(self, split: bool) -> tuple[HostArray, Table]:
        records = list(self._series._records)
        for time, result in self._corrected().items():
            records[time] = Record(result, Packed.of(result.mask), partial(getattr, result, "_source"))
        tracks = Series(records, self._series._kind).objects(split)
        return self.scene.as_labels(tracks.labels, "int32"), tracks.table

    def _segment(self, smoothness: float) -> None:
        frames = _Frames(self.scene, self._report)
        self._series: Series = segment_series(frames, smoothness=smoothness, **self._options)
        corrected = self._corrected()
        self._editors = {time: self._editors[time] for time in corrected}
        for time, result in enumerate(self._series):
            self._masks[time] = corrected.get(time, result).mask
        self.model, self.confidences = self._series.model, self._series.confidence

    def _editor(self, time: int) -> Editor:
        if time not in self._editors:
            options = {name: value for name, value in self._options.items() if name not in ("box", "model")}
            self._editors[time] = Editor(self.scene.frame(time), mask=self._masks[time], **options)
        return self._editors[time]

    def _corrected(self) -> dict[int, Result]:
        return {time: self._editors[time].result for frames in self._done for time in frames}


@dataclass(frozen=True)
class _Frames:
    """A lazy array with time first, which tells how far it has been read."""

    scene: Scene
    report: Report

    @property
    def shape(self) -> tuple[int, ...]:
        return self.scene.length, *np.take(self.scene.shape, self.scene.spatial).tolist()

    def __getitem__(self, time: int) -> HostArray:
        self.report(time, self.scene.length)
        return self.scene.frame(time)
