"""Work the napari plug-in with synthetic mouse events, as its tests and its screenshot do."""

import itertools
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

LEFT, NONE, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 60
"""In seconds."""
STEPS = 2
"""Mouse moves between two points of a drag."""


class User:
    def __init__(self, viewer: Any) -> None:
        self.viewer = viewer
        _, self.widget = viewer.window.add_plugin_dock_widget("gpuseg", "Segment and correct")
        self.canvas = viewer.window._qt_viewer.canvas

    def wait(self) -> None:
        deadline = time.monotonic() + PATIENCE
        QApplication.processEvents()
        while self.widget.jobs.title is not None:
            if time.monotonic() > deadline:
                raise TimeoutError(self.widget.jobs.title)
            time.sleep(0.002)
            QApplication.processEvents()

    def press(self, name: str, wait: bool = True) -> None:
        """One of the widget's buttons."""
        QTest.mouseClick(getattr(self.widget, name), LEFT)
        if wait:
            self.wait()

    def drag(self, *points: Sequence[float], wait: bool = True) -> None:
        """Through rows and columns of the active layer. One point is a click."""
        places = [self._on_canvas(point) for point in points]
        self._send(QEvent.Type.MouseButtonPress, places[0], LEFT, LEFT)
        for start, stop in itertools.pairwise(places):
            for place in np.linspace(start, stop, STEPS + 1)[1:]:
                self._send(QEvent.Type.MouseMove, place, NONE, LEFT)
                QTest.qWait(20)  # napari holds back moves that come more quickly.
        self._send(QEvent.Type.MouseButtonRelease, places[-1], LEFT, NONE)
        if wait:
            self.wait()

    def type(self, key: Qt.Key, modifiers: Qt.KeyboardModifier) -> None:
        QTest.keyClick(self.canvas.native, key, modifiers)
        self.wait()

    def _on_canvas(self, point: Sequence[float]) -> Any:
        layer = self.viewer.layers.selection.active
        world = layer.data_to_world([0] * (layer.ndim - 2) + list(point))[-2:]
        corner, next_pixel = (np.array(self.viewer.canvas_to_world((at, at))[-2:]) for at in (0, 1))
        return ((world - corner) / (next_pixel - corner))[::-1]

    def _send(self, kind: QEvent.Type, place: Any, button: Qt.MouseButton, held: Qt.MouseButton) -> None:
        native, point = self.canvas.native, QPointF(*place)
        QApplication.sendEvent(
            native, QMouseEvent(kind, point, native.mapToGlobal(point), button, held, PLAIN)
        )
