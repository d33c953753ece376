"""How the widget looks: its controls, with no behaviour."""

from collections.abc import Callable

from napari.components import ViewerModel
from napari.layers import Labels, Layer, Shapes
from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)
from superqt import QLabeledDoubleSlider

from ..models import MODELS
from .choices import Choice, LayerChoice, SceneChoice

MOST_SMOOTHNESS = 8


class Panel(QWidget):
    def __init__(self, viewer: ViewerModel, is_output: Callable[[Layer], bool]) -> None:
        super().__init__()
        self._column = QVBoxLayout(self)
        self._lay_out_segmenting(viewer)
        self._lay_out_correcting()
        self._lay_out_measuring(viewer, is_output)
        self.progress, self.cancel = QProgressBar(), _button("Cancel", "Stop the work in hand")
        self.activity = QLabel()
        self._column.addLayout(_row(self.activity, self.progress, self.cancel))

    def _lay_out_segmenting(self, viewer: ViewerModel) -> None:
        form = self._group("Segment")
        self.source = SceneChoice(viewer, form)
        tip = "A Shapes layer with a rectangle around the object"
        self.box = LayerChoice(viewer, lambda layer: isinstance(layer, Shapes), "none", tip)
        self.model = Choice(
            "What tells the object from its ground", {name: name for name in ("auto", *MODELS)}
        )
        self.foreground = Choice(
            "Which side is the object", {name: name for name in ("auto", "bright", "dark")}
        )
        self.smoothness = QLabeledDoubleSlider(Qt.Orientation.Horizontal)
        self.smoothness.setToolTip(
            "The price of boundary. The mask follows as you drag, and keeps your marks"
        )
        self.smoothness.setRange(0, MOST_SMOOTHNESS)
        self.smoothness.setDecimals(1)
        self.smoothness.setSingleStep(0.1)
        self.smoothness.setValue(1)
        self.segment = _button("Segment", "Find the object, as a Labels layer")
        self.verdict = _text()
        rows = {
            "Box": self.box,
            "Model": self.model,
            "Object": self.foreground,
            "Smoothness": self.smoothness,
        }
        for text, control in rows.items():
            form.addRow(text, control)
        form.addRow(self.segment)
        form.addRow(self.verdict)

    def _lay_out_correcting(self) -> None:
        form = self._group("Correct")
        self.add = _button("Add", "Take the brush: click or paint on what the mask has missed")
        self.remove = _button("Remove", "Take the eraser: click or paint on what should not be in the mask")
        self.undo, self.redo = _button("Undo", "Ctrl+Z"), _button("Redo", "Ctrl+Shift+Z")
        self.follows_edges = _ticked("Follow edges", "Untick it to change only the pixels under the brush")
        form.addRow(_row(self.add, self.remove, self.undo, self.redo))
        form.addRow(self.follows_edges)

    def _lay_out_measuring(self, viewer: ViewerModel, is_output: Callable[[Layer], bool]) -> None:
        form = self._group("Measure")
        self.split = _ticked("Split touching objects", "Part objects at the neck between them")
        self.objects = _button("Objects", "Number and measure the objects of the mask")
        tip = "A Labels layer in which you have painted a dab on each region, each with its own label"
        self.dabs = LayerChoice(
            viewer, lambda layer: isinstance(layer, Labels) and not is_output(layer), "without dabs", tip
        )
        self.regions = _button("Regions", "Divide the whole image into several regions")
        self.caption, self.table = _text(), QTableView()
        self.table.verticalHeader().hide()
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.save = _button("Save CSV...", "Save the table")
        for row in (self.objects, self.split), (self.regions, self.dabs), (self.save, self.caption):
            form.addRow(*row)
        self._column.addWidget(self.table, stretch=1)

    def _group(self, title: str) -> QFormLayout:
        group = QGroupBox(title)
        self._column.addWidget(group)
        return QFormLayout(group)


def _button(text: str, tip: str) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    return button


def _ticked(text: str, tip: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tip)
    box.setChecked(True)
    return box


def _text() -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
