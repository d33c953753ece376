"""The plug-in's widget: what each of the panel's controls does."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Labels
from qtpy.QtCore import QEvent
from qtpy.QtWidgets import QFileDialog

from ..backends.protocol import HostArray
from ..results.tables import Table
from ..search.confidence import DOUBTFUL
from .corrections import Correction
from .drafts import Draft, SeriesDraft
from .hints import box_in, dabs_in
from .jobs import Jobs, notifying
from .outputs import Outputs, key_of
from .panel import Panel
from .regions import Regions, find_regions
from .scenes import Scene
from .tables import TableModel, save_table

MASK_LOOK = {"colormap": {None: "#ff9f1c", 0: "transparent"}, "opacity": 0.45}


class SegmentWidget(Panel):
    """napari passes its viewer to the parameter of this name."""

    def __init__(self, napari_viewer: ViewerModel) -> None:
        outputs = Outputs(napari_viewer)
        super().__init__(napari_viewer, outputs.__contains__)
        self._viewer, self._outputs, self.jobs = napari_viewer, outputs, Jobs()
        self._corrections: dict[str, Correction] = {}
        """By their layers' keys. The last is the one that the controls act on."""
        self._measured: tuple[Labels, TableModel] | None = None

        actions: dict[Any, Callable[[], object]] = {
            self.segment.clicked: self._segment,
            self.smoothness.valueChanged: self._smooth,
            self.add.clicked: partial(self._take_tool, "paint"),
            self.remove.clicked: partial(self._take_tool, "erase"),
            self.undo.clicked: lambda: self._current.undo() if self._current else None,
            self.redo.clicked: lambda: self._current.redo() if self._current else None,
            self.objects.clicked: self._find_objects,
            self.regions.clicked: self._find_regions,
            self.table.clicked: self._pick_row,
            self.save.clicked: self._save,
            self.cancel.clicked: self.jobs.cancel,
        }
        for signal, action in actions.items():
            signal.connect(notifying(action))
        self.jobs.changed.connect(self._refresh)
        self.destroyed.connect(self.jobs.cancel)
        self.jobs.advanced.connect(self._show_progress)
        napari_viewer.layers.events.removed.connect(self._on_removed)
        napari_viewer.layers.selection.events.active.connect(self._on_activated)
        self._refresh()

    def event(self, event: QEvent) -> bool:
        # That is how napari closes a widget. The masks become plain layers.
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:
            self.jobs.cancel()
            while self._corrections:
                self._corrections.popitem()[1].detach()
        return super().event(event)

    @property
    def _current(self) -> Correction | None:
        return next(reversed(self._corrections.values()), None)

    def _segment(self) -> None:
        scene, shapes = self.source.scene(), self.box.layer
        options = {
            "model": self.model.currentData(),
            "foreground": self.foreground.currentData(),
            "box": box_in(shapes, scene),
            "smoothness": self._smoothness,
            "callback": self.jobs.checkpoint,
        }
        make = partial(SeriesDraft if scene.is_series else Draft, scene, self.jobs.report, **options)
        self.jobs.submit("Segmenting", make, self._show_draft)
        if shapes is not None and shapes.nshapes:
            shapes.visible = False  # napari fills a rectangle, which would veil the object.

    def _show_draft(self, draft: Draft) -> None:
        layer = self._outputs.show(draft.scene, "mask", draft.labels.astype("uint8"), **MASK_LOOK)
        self._corrections[key_of(layer)] = Correction(
            layer, draft, self.jobs, self.follows_edges.isChecked, self._on_shown
        )
        self._smooth()

    @property
    def _smoothness(self) -> float:
        return round(self.smoothness.value(), 1)

    def _smooth(self) -> None:
        """One job at a time, so that a drag leaves no queue behind it."""
        current = self._current
        if current and not current.is_busy and current.draft.smoothness != self._smoothness:
            current.smooth(self._smoothness)

    def _on_shown(self, correction: Correction, has_failed: bool) -> None:
        if correction.is_automatic:
            self._outputs.vouch_for(correction.layer)
        if correction is self._current and has_failed:
            self._reset_slider()
        self._smooth()
        self._refresh()

    def _reset_slider(self) -> None:
        if self._current:
            self.smoothness.setValue(self._current.draft.smoothness)

    def _take_tool(self, mode: str) -> None:
        if self._current:
            layer = self._viewer.layers.selection.active = self._current.layer
            layer.visible, layer.selected_label, layer.mode = True, 1, mode

    def _find_objects(self) -> None:
        if current := self._current:
            current.take_strokes()
            work = partial(current.draft.objects, self.split.isChecked())
            self.jobs.submit("Measuring", work, lambda found: self._show_objects(current.draft.scene, *found))

    def _show_objects(self, scene: Scene, labels: HostArray, table: Table) -> None:
        count = len(np.unique(table["label"]))
        self._show_table(scene, "objects", labels, table, f"{count} object{'s' * (count != 1)}")

    def _find_regions(self) -> None:
        scene = self.source.scene()
        dabs = None if self.dabs.layer is None else dabs_in(self.dabs.layer, scene)
        work = partial(find_regions, scene, dabs, self._smoothness, self.jobs.report)
        self.jobs.submit("Finding regions", work, partial(self._show_regions, scene))

    def _show_regions(self, scene: Scene, found: Regions) -> None:
        count = len(np.unique(found.table["label"]))
        caption = f"{count} region{'s' * (count != 1)}, confidence {found.confidence:.2f}"
        self._show_table(scene, "regions", found.labels, found.table, caption)

    def _show_table(self, scene: Scene, kind: str, labels: HostArray, table: Table, caption: str) -> None:
        # napari shows a label's features under the pointer. In a series they differ from frame to frame.
        features = None if scene.is_series else {"index": table["label"]} | table
        layer = self._outputs.show(scene, kind, labels, features=features)
        self._measured = layer, TableModel(table)
        self.table.setModel(self._measured[1])
        self.table.resizeColumnsToContents()
        self.caption.setText(caption)

    def _pick_row(self) -> None:
        if self._measured:
            layer, model = self._measured
            layer.selected_label = int(model.table["label"][self.table.currentIndex().row()])

    def _save(self) -> None:
        if self._measured:
            layer, model = self._measured
            dialog = QFileDialog(self, "Save the table", filter="CSV (*.csv)")
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix("csv")
            dialog.selectFile(f"{Path(layer.name).name}.csv")
            if dialog.exec():
                save_table(model.table, Path(dialog.selectedFiles()[0]))

    def _on_activated(self, event: Any) -> None:
        if event.value is not None and (key := key_of(event.value)) in self._corrections:
            self._corrections[key] = self._corrections.pop(key)
            self._reset_slider()
            self._refresh()

    def _on_removed(self, event: Any) -> None:
        if correction := self._corrections.pop(key_of(event.value), None):
            correction.detach()
            self._refresh()

    def _show_progress(self, done: int, total: int) -> None:
        self.progress.setMaximum(total)
        self.progress.setValue(done)

    def _refresh(self) -> None:
        draft, title = self._current.draft if self._current else None, self.jobs.title
        for button in self.add, self.remove, self.objects:
            button.setEnabled(draft is not None)
        self.undo.setEnabled(draft is not None and draft.can_undo)
        self.redo.setEnabled(draft is not None and draft.can_redo)
        self.save.setEnabled(self._measured is not None)
        self.verdict.setText(_verdict(draft) if draft else "")
        self.activity.setText(title or "")
        self.progress.setMaximum(0)
        for control in self.progress, self.cancel:
            control.setVisible(title is not None)


def _verdict(draft: Draft) -> str:
    least = draft.confidences.argmin()
    where = f" at least (frame {least})" if draft.scene.is_series else ""
    advice = ": look closely" if draft.confidences[least] < DOUBTFUL else ""
    found = "" if draft.labels.any() else "No object. "
    return f"{found}{type(draft.model).__name__}, confidence {draft.confidences[least]:.2f}{where}{advice}"
