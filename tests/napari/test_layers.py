"""Every kind of image layer gets a mask that lies on it, or a message that says what to choose."""

import numpy as np
import pytest

from tests.editing.scenes import LEFT, RIGHT, SHAPE, photographed
from tests.support import ball, dice

da = pytest.importorskip("dask.array")

TRUTH = LEFT | RIGHT
IMAGE = photographed(TRUTH)


def mask_of(user):
    user.press("segment")
    return user.viewer.layers[-1]


def test_colour_on_a_turned_layer(user):
    placement = {"scale": (2, -2), "translate": (5, 9), "rotate": 30, "affine": np.diag([3, 3, 1])}
    image = user.viewer.add_image(np.stack([IMAGE, -IMAGE, 0 * IMAGE], -1) / 4 + 0.5, rgb=True, **placement)
    layer = mask_of(user)
    assert dice(layer.data > 0, TRUTH) > 0.98
    assert np.allclose(layer.data_to_world((7, 31)), image.data_to_world((7, 31)))


def test_a_coarse_level_covers_the_pixels_that_it_stands_for(user):
    levels = [da.from_array(IMAGE.repeat(4, 0).repeat(4, 1)), da.from_array(IMAGE)]
    image = user.viewer.add_image(levels, multiscale=True, scale=(0.5, 0.5))
    user.widget.source.level.setCurrentIndex(1)
    layer = mask_of(user)
    assert dice(layer.data > 0, TRUTH) > 0.98
    assert np.allclose(layer.data_to_world((1, 2)), image.data_to_world((5.5, 9.5)))


def test_a_volume_is_boxed_through_its_slices_and_corrected_in_depth(user):
    shape = (20, 32, 80)
    first, second, third = (ball(shape, (9, 16, column), 7) for column in (14, 40, 66))
    user.viewer.add_image(photographed(first | second | third)[None])
    user.viewer.add_shapes([[[0, 9, 3, 3], [0, 9, 3, 52], [0, 9, 29, 52], [0, 9, 29, 3]]])
    user.widget.model.setCurrentText("chan_vese")
    layer = mask_of(user)
    assert dice(layer.data[0] > 0, first | second) > 0.95
    user.viewer.dims.set_point(1, 9)
    user.press("remove")
    user.drag((16, 40))
    assert dice(layer.data[0] > 0, first) > 0.95


def test_a_series_is_corrected_frame_by_frame_and_tracked(user):
    truth = np.stack([np.roll(TRUTH, 2 * time, 0) for time in range(4)])
    frames = np.stack([photographed(frame, seed=time) for time, frame in enumerate(truth)])
    user.viewer.add_image(da.from_array(frames), axis_labels=("t", "y", "x"))
    progress = []
    user.widget.jobs.advanced.connect(lambda *step: progress.append(step))
    layer = mask_of(user)
    assert dice(layer.data > 0, truth) > 0.98
    assert progress == [(time, 4) for time in range(4)]

    user.viewer.dims.set_point(0, 3)
    user.press("remove")
    user.drag((42, 82))
    user.widget.smoothness.setValue(2)
    user.wait()
    truth[3, :, 56:] = False
    assert dice(layer.data > 0, truth) > 0.98
    user.press("objects")
    table = user.widget.table.model().table
    assert table["frame"].tolist() == [0, 0, 1, 1, 2, 2, 3]
    assert table["label"].tolist() == [1, 2, 1, 2, 1, 2, 1]

    user.press("regions")
    assert (user.viewer.layers[-1].data[:3] == 1 + truth[:3]).mean() > 0.98


def test_unclear_axes_are_asked_for(user):
    frames = [[photographed(0 * TRUTH, seed=time), photographed(TRUTH, seed=time + 5)] for time in range(3)]
    user.viewer.add_image(np.array(frames), name="cells")
    user.press("segment")
    assert user.errors.pop() == "choose under Axes what the axes of cells mean"
    user.widget.source.axes.setCurrentText("time, channels, y, x")
    layer = mask_of(user)
    assert layer.data.shape == (3, 1, *SHAPE)
    assert dice(layer.data[2, 0] > 0, TRUTH) > 0.98
    assert [layer.get_value((2, channel, 36, 28), world=True) for channel in (0, 1)] == [1, 1]


@pytest.mark.parametrize(
    ("shape", "labels", "order"),
    [
        ((9, 8, 8), None, "Z"),
        ((3, 8, 8), None, None),
        ((3, 8, 8), "cyx", "C"),
        ((1, 1, 3, 8, 8), "tczyx", "Z"),
        ((9, 2, 3, 8, 8), ("Time", "?", "Z", "Y", "X"), "TCZ"),
        ((9, 9, 8, 8), None, None),
    ],
)
def test_axes_are_known_by_their_labels(viewer, shape, labels, order):
    from napari.layers import Image

    from gpuseg.napari.axes import likely_order

    assert likely_order(Image(np.zeros(shape), axis_labels=labels and tuple(labels))) == order


def test_a_layer_larger_than_memory_is_refused_at_once(user):
    user.viewer.add_image(np.broadcast_to(np.uint8(0), (1 << 24, 256, 256)), contrast_limits=(0, 1))
    user.press("segment")
    assert "works by blocks" in user.errors.pop()
