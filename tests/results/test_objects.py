"""Counts come from how each scene is drawn, and measures from scikit-image or from geometry."""

import pickle

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, draw, measure

import gpuseg
from tests.support import ball, crowd, matched, photographed, with_noise

ROWS, COLUMNS = np.indices((120, 200))
SHAPE_COLUMNS = "label", "area", "centroid", "bbox", "equivalent_diameter_area", "axis_major_length"
MEASURES = *SHAPE_COLUMNS, "axis_minor_length", "intensity_mean", "intensity_min", "intensity_max"


def assert_like_regionprops(table, labels, image, spacing=None):
    for name, column in measure.regionprops_table(labels, image, MEASURES, spacing=spacing).items():
        np.testing.assert_allclose(table[name], column, rtol=1e-6, atol=1e-6, err_msg=name)


@pytest.mark.parametrize(("shape", "radius"), [((150, 150), 7), ((500, 500), 36), ((40, 56, 56), 8)])
def test_touching_objects_come_apart_at_any_size(shape, radius):
    truth = crowd(shape, radius)
    result = gpuseg.segment(photographed(truth > 0))
    assert len(result.objects(split=False)) < 0.8 * truth.max()
    assert matched(result.objects().labels, truth) > 0.95


def test_thick_slices():
    truth = crowd((96, 72, 72), 12)[::4]
    assert (
        matched(gpuseg.segment(photographed(truth > 0), spacing=(2, 0.5, 0.5)).objects().labels, truth) > 0.9
    )


def crossing_fibres():
    lines = np.zeros(ROWS.shape, bool)
    for ends in (10, 10, 110, 150), (100, 5, 30, 190), (5, 100, 115, 20):
        lines[draw.line(*ends)] = True
    return ndimage.distance_transform_edt(~lines) < 3


RADII, ANGLES = np.hypot(ROWS - 60, COLUMNS - 100), np.arctan2(ROWS - 60, COLUMNS - 100)
WHOLE = {
    "ellipse": np.hypot((ROWS - 60 - 0.3 * (COLUMNS - 100)) / 8, (COLUMNS - 100) / 80) < 1,
    "rod": (abs(ROWS - 60 - 0.2 * (COLUMNS - 100)) < 7) & (abs(COLUMNS - 100) < 80),
    "worm": abs(ROWS - 60 + 14 * np.sin(COLUMNS / 19)) < 4 + 0.6 * np.sin(COLUMNS / 11),
    "ring": abs(RADII - 40) < 6,
    "star": 40 + 10 * np.cos(5 * ANGLES) > RADII,
    "nucleus with a hole": (RADII < 40) & ~ball(ROWS.shape, (50, 90), 5),
    "network": crossing_fibres(),
}


@pytest.mark.parametrize("name", WHOLE)
def test_long_and_lobed_objects_stay_whole(name):
    assert len(gpuseg.segment(photographed(WHOLE[name])).objects()) == 1


def test_texture_parts_no_object():
    image = np.where(ball((200, 200), (100, 100), 60), 2 + 0.6 * np.sin(np.arange(200) / 2), 0)
    assert len(gpuseg.segment(with_noise(image, 0.1)).objects()) == 1


def test_connected_pieces_are_scipys(backend):
    mask = np.random.default_rng(0).random((30, 41)) < 0.3
    result = gpuseg.segment(mask, seeds=2 - mask, backend=backend)
    expected, count = ndimage.label(result.mask, np.ones((3, 3)))
    objects = result.objects(split=False, min_size=0)
    np.testing.assert_array_equal(objects.labels, expected, strict=True)
    assert len(objects) == count > 20


def test_labels_are_in_raster_order_and_cover_the_mask(backend):
    truth = crowd((56, 64), 8)
    result = gpuseg.segment(photographed(truth > 0), backend=backend)
    labels = result.objects(min_size=0).labels
    assert (np.diff(np.unique(labels, return_index=True)[1][1:]) > 0).all()
    np.testing.assert_array_equal(labels > 0, result.mask)
    np.testing.assert_array_equal(labels, result.objects(min_size=0).labels)
    assert matched(labels, truth) > 0.9


def test_a_device_array_never_visits_the_host(emulated_backend):
    mask = ball((200, 200), (60, 70), 20) | ball((200, 200), (60, 105), 20)
    result = gpuseg.segment(emulated_backend.asarray(photographed(mask)), backend=emulated_backend)
    emulated_backend.traffic.reset()
    objects = result.objects()
    assert len(objects.table["area"]) == 2
    assert isinstance(objects.labels, emulated_backend.xp.ndarray)
    sample = 3 * 4096 * 8  # Of bounded size, which sets the scale of the intensities.
    assert emulated_backend.traffic.downloaded_bytes < sample + 4000


def specks_and_discs(giant):
    mask = np.zeros((300, 400), bool)
    mask[10:13, 10:390:9] = mask[10:13, 11:390:9] = True
    for column in 40, 80, 120:
        mask |= ball(mask.shape, (60, column), 10)
    return mask | ball(mask.shape, (190, 280), giant)


@pytest.mark.parametrize("giant", [12, 100])
def test_dust_is_dropped_but_not_what_is_small_beside_a_giant(giant):
    result = gpuseg.segment(specks_and_discs(giant), smoothness=0, spacing=(0.5, 0.5))
    assert len(result.objects()) == 4
    assert len(result.objects(min_size=0)) == 4 + 43
    assert len(result.objects(min_size=np.pi * 5.5**2)) == 1


@pytest.mark.parametrize(("shape", "spacing"), [((48, 60), (0.5, 0.75)), ((14, 24, 24), (2, 1, 1))])
def test_the_table_is_regionprops(backend, shape, spacing):
    grey = photographed(crowd(shape, 5) > 0)
    image = np.stack([1000 * grey + 30000, -50 * grey + 200], -1).astype("u2")
    objects = gpuseg.segment(image, spacing=spacing, backend=backend).objects()
    assert len(objects) > 3
    assert_like_regionprops(objects.table, objects.labels, image, spacing)


def test_a_box_keeps_the_whole_images_coordinates():
    image = photographed(ball(ROWS.shape, (70, 150), 15) | ball(ROWS.shape, (20, 20), 12))
    objects = gpuseg.segment(image, box=(45, 125, 95, 175)).objects()
    assert objects.labels.shape == image.shape
    assert objects.table["touches_border"].tolist() == [False]
    assert_like_regionprops(objects.table, objects.labels, image)


def test_outlines_and_the_border():
    mask = ball(ROWS.shape, (60, 50), 30) | ball(ROWS.shape, (119, 150), 20)
    objects = gpuseg.segment(mask).objects()
    expected = measure.regionprops_table(objects.labels, properties=["perimeter_crofton"])
    np.testing.assert_allclose(objects.table["perimeter"], expected["perimeter_crofton"], rtol=1e-6)
    assert objects.table["touches_border"].tolist() == [False, True]


@pytest.mark.parametrize("spacing", [(0.5, 1.5), (1, 1, 1), (3, 1, 1)])
def test_the_outline_of_a_ball(spacing):
    places = np.ogrid[tuple(slice(-24.3, 24, step) for step in spacing)]
    table = gpuseg.segment(sum(np.square(place) for place in places) < 400, spacing=spacing).objects().table
    name, expected = ("perimeter", 40 * np.pi) if len(spacing) == 2 else ("surface_area", 1600 * np.pi)
    assert table[name] == pytest.approx([expected], rel=0.02)


def test_another_image_is_measured_in_its_own_units():
    objects = gpuseg.segment(photographed(crowd((60, 70), 6) > 0)).objects()
    other = np.random.default_rng(0).lognormal(0, 8, (60, 70, 7))
    assert_like_regionprops(objects.measure(other), objects.labels, other)
    assert_like_regionprops(objects.measure(np.moveaxis(other, -1, 0)), objects.labels, other)
    assert_like_regionprops(objects.measure(other[..., 0]), objects.labels, other[..., 0])
    with pytest.raises(ValueError, match="does not go with"):
        objects.measure(other[1:])


def test_missing_values_are_left_out():
    objects = gpuseg.segment(ball(ROWS.shape, (60, 50), 20) | ball(ROWS.shape, (60, 150), 20)).objects()
    other = np.ma.masked_array(np.where(ROWS < 60, np.nan, 3.0), COLUMNS > 100)
    np.testing.assert_array_equal(objects.measure(other)["intensity_mean"], [3, np.nan])


def test_the_caller_may_reuse_the_image():
    image = photographed(ball(ROWS.shape, (60, 50), 20))
    result, kept = gpuseg.segment(image), image.copy()
    image[:] = 0
    objects = pickle.loads(pickle.dumps(result.objects()))
    assert_like_regionprops(objects.table, objects.labels, kept)


def test_no_objects_give_an_empty_table_with_its_columns(backend):
    none = gpuseg.segment(np.zeros((20, 30)), backend=backend).objects()
    some = gpuseg.segment(ball((20, 30), (10, 10), 5)).objects()
    assert len(none) == 0
    assert not none.labels.any()
    assert {name: (column.shape, column.dtype) for name, column in none.table.items()} == {
        name: ((0,), column.dtype) for name, column in some.table.items()
    }


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 1), (1, 6, 7), (5, 6, 7)])
def test_a_mask_with_no_outside(shape):
    result = gpuseg.segment(np.ones(shape), seeds=np.ones(shape, int), channel_axis=None)
    assert result.objects().table["area"].tolist() == [np.prod(shape)]
    assert np.isneginf(result.phi).all()


@pytest.mark.parametrize("options", [{"min_size": -1}, {"min_size": "9"}, {"split": "no"}])
def test_bad_arguments(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        gpuseg.segment(np.zeros((9, 9))).objects(**options)


def test_coins_are_counted_whatever_is_stamped_on_them():
    assert len(gpuseg.segment(data.coins()).objects()) == 24
