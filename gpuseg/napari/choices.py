"""The controls that say what to segment."""

from collections.abc import Callable
from typing import Any

from napari.components import ViewerModel
from napari.layers import Image, Layer
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QFormLayout, QWidget

from .axes import described, leading_axes, likely_order, possible_orders
from .outputs import key_of
from .scenes import Scene, default_level


class Choice(QComboBox):
    """It stays narrow, however long its entries are."""

    def __init__(self, tip: str, entries: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.setToolTip(tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offer(entries or {})

    def offer(self, entries: dict[str, Any], chosen: Any = None) -> None:
        """Quietly. The first is chosen, unless `chosen` is among the values."""
        self.blockSignals(True)
        self.clear()
        for text, value in entries.items():
            self.addItem(text, value)
        self.setCurrentIndex(max(self.findData(chosen), 0))
        self.blockSignals(False)


class LayerChoice(Choice):
    """One of the viewer's layers, or none. A layer that has just been added is the one that is meant."""

    chosen = Signal()

    def __init__(self, viewer: ViewerModel, suits: Callable[[Layer], bool], none: str, tip: str) -> None:
        super().__init__(tip)
        self._layers, self._suits, self._none = viewer.layers, suits, none
        self._layers.events.inserted.connect(self._on_inserted)
        self._layers.events.removed.connect(self._on_renamed)
        self._layers.events.renamed.connect(self._on_renamed)
        self.currentIndexChanged.connect(self.chosen)
        self._refill(None)

    @property
    def layer(self) -> Layer | None:
        return next((layer for layer in self._layers if key_of(layer) == self.currentData()), None)

    def prefer(self, layer: Layer | None) -> None:
        if layer is not None and self._suits(layer):
            self._refill(key_of(layer))

    def _on_inserted(self, event: Any) -> None:
        self.prefer(event.value)

    def _on_renamed(self) -> None:
        self._refill(self.currentData())

    def _refill(self, wanted: str | None) -> None:
        before = self.currentData()
        entries = {layer.name: key_of(layer) for layer in reversed(self._layers) if self._suits(layer)}
        self.offer({self._none: None} | entries if self._none else entries, wanted)
        if self.currentData() != before:
            self.chosen.emit()


class SceneChoice:
    """Three rows of a form. Those for the axes and the level show only where there is a choice."""

    def __init__(self, viewer: ViewerModel, form: QFormLayout) -> None:
        self.image = LayerChoice(viewer, lambda layer: isinstance(layer, Image), "", "The layer to segment")
        self.axes = Choice("What the layer's axes mean, in their order")
        self.level = Choice("The resolution to segment at")
        self._form, self._shapes = form, list[tuple[int, ...]]()
        for text, control in ("Image", self.image), ("Axes", self.axes), ("Level", self.level):
            form.addRow(text, control)
        self.image.chosen.connect(self._offer_axes)
        self.axes.currentIndexChanged.connect(self._offer_levels)
        self.image.prefer(viewer.layers.selection.active)
        self._offer_axes()

    def scene(self) -> Scene:
        if (layer := self.image.layer) is None:
            raise ValueError("open an image first, or try File > Open Sample > gpuseg")
        if self._shapes != _shapes_of(layer):
            self._offer_axes()
        if not possible_orders(layer):
            raise ValueError(
                f"{layer.name} has more axes than time, depth, channels, y and x: slice it first"
            )
        if (order := self.axes.currentData()) is None:
            raise ValueError(f"choose under Axes what the axes of {layer.name} mean")
        scene = Scene.of(layer, order, self.level.currentIndex())
        scene.check_fits_memory()
        return scene

    def _offer_axes(self) -> None:
        layer, self._shapes = self.image.layer, _shapes_of(self.image.layer)
        orders = {described(order): order for order in possible_orders(layer)} if layer else {}
        likely = likely_order(layer) if layer else None
        self.axes.offer(orders if likely is not None else {"choose...": None} | orders, likely)
        self._show(self.axes, layer is not None and bool(leading_axes(layer)))
        self._offer_levels()

    def _offer_levels(self) -> None:
        layer, order = self.image.layer, self.axes.currentData()
        levels = {
            f"{level}: {' x '.join(map(str, shape))}": level for level, shape in enumerate(self._shapes)
        }
        self.level.offer(levels, None if layer is None or order is None else default_level(layer, order))
        self._show(self.level, len(levels) > 1)

    def _show(self, control: QWidget, is_shown: bool) -> None:
        for widget in control, self._form.labelForField(control):
            widget.setVisible(is_shown)


def _shapes_of(layer: Image | None) -> list[tuple[int, ...]]:
    return [] if layer is None else [tuple(shape) for shape in layer.level_shapes.tolist()]
