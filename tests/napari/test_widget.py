"""Segmenting, correcting and measuring, with the mouse."""

import csv
import threading

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.editing.scenes import LEFT, RIGHT, SHAPE, photographed
from tests.support import dice

IMAGE = photographed(LEFT | RIGHT)


def segmented(user, image=IMAGE, **options):
    user.viewer.add_image(image, name="cells", **options)
    user.press("segment")
    return user.viewer.layers["cells mask"]


def test_clicks_and_strokes_correct_the_mask_and_can_be_undone(user):
    from qtpy.QtCore import Qt

    layer = segmented(user, scale=(0.5, 0.5), translate=(100, -40))
    result = gpuseg.segment(IMAGE)
    assert np.array_equal(layer.data, result.mask)
    assert user.widget.verdict.text() == f"LocalContrast, confidence {result.confidence:.2f}"

    user.press("remove")
    user.drag((36, 82))
    assert np.array_equal(layer.data, result.mask & ~ndimage.binary_dilation(RIGHT, iterations=3))
    user.drag((32, 24), (40, 32))
    assert not layer.data.any()
    user.press("undo")
    user.press("add")
    user.drag((36, 82))
    assert dice(layer.data > 0, LEFT | RIGHT) > 0.98

    control = Qt.KeyboardModifier.ControlModifier
    for _ in range(2):
        user.type(Qt.Key.Key_Z, control)
    assert np.array_equal(layer.data, result.mask)
    assert not user.widget.undo.isEnabled()
    user.type(Qt.Key.Key_Z, control | Qt.KeyboardModifier.ShiftModifier)
    assert not layer.data[RIGHT].any()


def test_the_brush_is_plain_unless_it_follows_edges(user):
    layer = segmented(user)
    first = layer.data.copy()
    user.widget.follows_edges.setChecked(False)
    user.press("remove")
    user.drag((36, 82))
    assert 0 < (layer.data != first).sum() <= layer.brush_size**2


def test_work_leaves_the_interface_free_and_strokes_wait_their_turn(user):
    layer, gate = segmented(user), threading.Event()
    user.widget.jobs.submit("Waiting", gate.wait)
    user.press("remove", wait=False)
    user.drag((36, 82), wait=False)
    user.drag((36, 28), wait=False)
    assert user.widget.cancel.isVisible()
    gate.set()
    user.wait()
    assert not layer.data.any()
    assert not user.widget.cancel.isVisible()


def test_cancelling_stops_a_run_and_leaves_the_mask_as_it_was(user):
    layer, started, gate, rounds = segmented(user), threading.Event(), threading.Event(), []

    class Slow:
        def force(self, image, mask, xp):
            started.set()
            rounds.append(gate.wait())
            return 0.5 - image

    user.widget.model.addItem("slow", Slow())
    user.widget.model.setCurrentText("slow")
    user.press("segment", wait=False)
    assert started.wait(30)
    user.widget.smoothness.setValue(3)
    user.press("cancel", wait=False)
    gate.set()
    user.wait()
    cancelled = len(rounds)
    assert user.viewer.layers["cells mask"] is layer
    assert user.widget.smoothness.value() == 1
    gpuseg.segment(IMAGE, Slow())
    assert cancelled < len(rounds) - cancelled


def test_the_slider_is_live_and_keeps_the_marks(user):
    image = photographed(LEFT | RIGHT, 0.4)
    layer = segmented(user, image)
    for value in 0.7, 0.4, 0:
        user.widget.smoothness.setValue(value)
    user.wait()
    assert np.array_equal(layer.data, gpuseg.segment(image, smoothness=0).mask)

    layer.data[:3, :3] = 1
    user.widget.smoothness.setValue(2)
    user.wait()
    assert layer.data[:3, :3].all()
    assert np.array_equal(layer.data[3:], gpuseg.segment(image, smoothness=2).mask[3:])


def test_only_an_untouched_layer_is_replaced(user):
    segmented(user)
    user.widget.smoothness.setValue(0)
    user.wait()
    user.press("segment")
    assert len(user.viewer.layers) == 2

    edited = user.viewer.layers["cells mask"]
    user.press("remove")
    user.drag((36, 82))
    kept = edited.data.copy()
    user.press("segment")
    user.widget.smoothness.setValue(2)
    user.wait()
    assert len(user.viewer.layers) == 3
    assert np.array_equal(edited.data, kept)

    for _ in range(2):
        user.press("objects")
    assert len(user.viewer.layers) == 4
    user.viewer.layers["cells objects"].data[0, 0] = 9
    user.press("objects")
    assert user.viewer.layers["cells objects"].data[0, 0] == 9


def test_a_drawn_rectangle_is_the_box(user):
    user.viewer.add_image(IMAGE, name="cells", scale=(2, 2), translate=(-30, 50))
    user.viewer.add_shapes(scale=(2, 2), translate=(-30, 50)).mode = "add_rectangle"
    user.viewer.reset_view()
    user.drag((15, 60), (58, 104))
    user.press("segment")
    assert dice(user.viewer.layers["cells mask"].data > 0, RIGHT) > 0.97
    assert not user.widget.box.layer.visible


def test_objects_are_measured_in_the_layers_units_and_saved(user, tmp_path):
    from qtpy.QtCore import QTimer
    from qtpy.QtWidgets import QApplication

    def choose_file():
        dialog = QApplication.activeModalWidget()
        dialog.focusWidget().setText(str(tmp_path / "table"))
        dialog.accept()

    mask = segmented(user, scale=(0.5, 0.25)).data
    user.press("objects")
    assert user.widget.caption.text() == "2 objects"
    assert np.array_equal(user.viewer.layers["cells objects"].data, ndimage.label(mask)[0])
    QTimer.singleShot(0, choose_file)
    user.press("save")
    with (tmp_path / "table.csv").open() as file:
        areas = [float(row["area"]) for row in csv.DictReader(file)]
    assert areas == (np.bincount(ndimage.label(mask)[0].ravel())[1:] / 8).tolist()


def test_regions_take_the_labels_of_the_dabs(user):
    truth = np.select([LEFT, RIGHT], [5, 2], 3)
    user.viewer.add_image(photographed(LEFT + 0.5 * RIGHT), name="rock", scale=(2, 2))
    dabs = user.viewer.add_labels(np.zeros(np.multiply(SHAPE, 2), "uint8"), name="dabs")
    dabs.mode, dabs.brush_size = "paint", 16
    user.viewer.reset_view()
    for dabs.selected_label, place in (5, (72, 56)), (2, (72, 164)), (3, (20, 110)):
        user.drag(place)
        if dabs.selected_label == 5:
            user.press("regions")
            assert "a dab on each region" in user.errors.pop()
    user.press("regions")
    assert (user.viewer.layers["rock regions"].data == truth).mean() > 0.98
    assert user.widget.table.model().table["label"].tolist() == [2, 3, 5]


@pytest.mark.parametrize(("image", "message"), [(None, "open an image"), (IMAGE * np.nan, "no finite pixel")])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_errors_are_notifications(user, image, message):
    if image is not None:
        user.viewer.add_image(image)
    user.press("segment")
    assert message in user.errors.pop()


def test_a_stroke_that_fails_is_taken_back(user):
    layer = segmented(user, np.where(np.indices(SHAPE)[0] < 16, np.nan, IMAGE))
    first = layer.data.copy()
    user.press("add")
    user.drag((5, 56))
    assert "never object" in user.errors.pop()
    assert np.array_equal(layer.data, first)


def test_closing_the_widget_leaves_a_plain_layer(user):
    layer = segmented(user)
    first = layer.data.copy()
    user.press("remove")
    user.viewer.window.remove_dock_widget(user.widget)
    user.drag((36, 82))
    assert 0 < (layer.data != first).sum() <= layer.brush_size**2
    user.viewer.window.add_dock_widget(user.widget)
