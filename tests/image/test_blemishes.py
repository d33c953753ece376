"""What is not the picture is set aside, and what only looks like it is kept."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import data

import gpuseg
from tests.support import ball, dice, distance_from, with_noise

SHAPE = 240, 300
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = np.hypot(ROWS % 60 - 30, COLUMNS % 60 - 30) < 8
GREY = with_noise(60 + 50 * DOTS, 5).round().astype("u1")


def marked(part):
    where = np.zeros(SHAPE, bool)
    where[part] = True
    return where


def bar_with_caption():
    overlay = Image.new("1", SHAPE[::-1])
    pen = ImageDraw.Draw(overlay)
    pen.rectangle((220, 230, 280, 233), fill=1)
    pen.text((235, 218), "50 um", fill=1)
    return np.array(overlay)


BLEMISHES = {
    "one-pixel frame": ~marked(np.s_[1:-1, 1:-1]),
    "letterbox": ~marked(np.s_[45:-45]),
    "last row": marked(np.s_[-1]),
    "line between objects": marked(np.s_[:, 60:62]),
    "rotation": ndimage.rotate(np.ones(SHAPE), 4, reshape=False, order=0) == 0,
    "round field": np.hypot(ROWS / 120 - 1, COLUMNS / 150 - 1) > 1,
    "scale bar": bar_with_caption(),
}


@pytest.mark.parametrize("value", [0, 255])
@pytest.mark.parametrize("blemish", BLEMISHES)
def test_a_blemish_is_neither_object_nor_in_the_way(blemish, value):
    where = BLEMISHES[blemish]
    mask = gpuseg.segment(np.where(where, value, GREY)).mask
    assert dice(mask, DOTS & ~where) > 0.98
    assert not gpuseg.segment(np.where(where, value, with_noise(np.full(SHAPE, 60), 5).round())).mask.any()


def test_every_backend_sets_the_same_aside(backend):
    image = np.where(BLEMISHES["round field"] | BLEMISHES["last row"], 0, GREY)[::3, ::3]
    image[:, 20] = 255
    assert (
        dice(gpuseg.segment(image, backend=backend).mask, gpuseg.segment(image, backend="numpy").mask) > 0.99
    )
    assert (
        dice(gpuseg.segment(image, backend=backend).mask, (DOTS & ~BLEMISHES["round field"])[::3, ::3]) > 0.9
    )


def test_a_stuck_line_cuts_no_object_in_two():
    mask = gpuseg.segment(np.where(marked(np.s_[:, 90]), 255, GREY)).mask
    assert ndimage.label(mask)[1] == ndimage.label(DOTS)[1]


def test_a_frame_and_stuck_lines_do_not_invert_a_page():
    page = data.page()
    framed = np.pad(page, 1)
    for column in 192, 200:  # The first crosses the frame where it is probed.
        framed[:, column] = 255
        assert dice(gpuseg.segment(framed).mask[1:-1, 1:-1], gpuseg.segment(page).mask) > 0.97


def test_padded_slices_and_a_round_field_in_a_volume():
    shape = 40, 64, 64
    truth, field = ball(shape, (20, 30, 34), 11), distance_from((31.5, 31.5), shape[1:]) < 32
    volume = np.where(field, with_noise(-1000 + 900 * truth, 20), -3024)
    volume[:3] = 0
    assert dice(gpuseg.segment(volume).mask, truth) > 0.98


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
@pytest.mark.parametrize("code", [-9999, 65535, np.finfo("f4").min])
def test_a_code_for_no_data_is_missing(code, as_array):
    gaps = ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 1), 3) > 0.15
    image = pytest.importorskip(as_array).asarray(np.where(gaps, code, GREY.astype("f4")))
    assert dice(np.asarray(gpuseg.segment(image).mask), DOTS & ~gaps) > 0.98


def test_so_are_two_codes_at_once():
    field = ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 1), 3)
    image = np.select([field > 0.17, field < -0.17], [-9999, 9999], GREY.astype("f4"))
    assert dice(gpuseg.segment(image).mask, DOTS & (abs(field) <= 0.17)) > 0.98


def test_transparent_pixels_are_not_the_picture():
    opaque = ~ball(SHAPE, (0, 0), 100)
    assert dice(gpuseg.segment(np.dstack([GREY] * 3 + [opaque * np.uint8(255)])).mask, DOTS & opaque) > 0.98


CORNER = ball(SHAPE, (0, 0), 70) | ball(SHAPE, (239, 299), 60) | ball(SHAPE, (0, 299), 50) | DOTS
FLAT_PICTURES = {
    "clipped ground": (with_noise(DOTS - 0.4, 0.1).clip(0), DOTS),
    "saturated objects in the corners": (with_noise(CORNER, 0.1).clip(None, 0.6), CORNER),
    "saturated band": (with_noise(marked(np.s_[100:130]), 0.1).clip(None, 0.6), marked(np.s_[100:130])),
    "cut-out": (with_noise(np.ones(SHAPE), 0.2) * ball(SHAPE, (120, 150), 90), ball(SHAPE, (120, 150), 90)),
    "far brighter objects": (np.where(DOTS, 1000, with_noise(np.zeros(SHAPE), 1)), DOTS),
    "drawing": (marked(np.s_[100]) | marked(np.s_[220:225, 20:120]),) * 2,
    "drawing in alpha": (np.dstack([0 * GREY] * 3 + [DOTS * np.uint8(255)]), DOTS),
}


@pytest.mark.parametrize("name", FLAT_PICTURES)
def test_flat_parts_of_the_picture_stay(name):
    image, truth = FLAT_PICTURES[name]
    assert dice(gpuseg.segment(image).mask, truth) > 0.97


def test_a_seed_says_that_a_flat_part_is_the_object():
    strip = marked(np.s_[:20])
    assert (
        dice(gpuseg.segment(np.where(strip, 255, GREY), seeds=marked(np.s_[5, 5]) * 1).mask & strip, strip)
        == 1
    )


def framed(image, width, value):
    return np.where(marked(np.s_[width:-width, width:-width]), image, value)


SEAMED = GREY + 70 * (COLUMNS >= 180)
TURNED = np.where(BLEMISHES["rotation"], 0, SEAMED)
CORNER, OUTLINE = marked(np.s_[:50, -60:]), marked(np.s_[60:180, 62:178]) & ~marked(np.s_[61:179, 63:177])
GAPS = ball(SHAPE, (60, 120), 20) | ball(SHAPE, (180, 120), 20)
LAYERED = {
    "a seam in a frame": framed(SEAMED, 4, 0),
    "a seam in a rotated picture": TURNED,
    "a seam and a stuck row": np.where(ROWS == 120, 255, SEAMED),
    "a rotated picture in a frame": framed(TURNED, 3, 255),
    "a white tile and a white outline": np.where(CORNER | OUTLINE, 255, GREY),
    "a grid with gaps": np.where(GAPS, np.nan, np.where((COLUMNS % 60 == 59) | (ROWS % 60 == 59), 255, GREY)),
}


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
@pytest.mark.parametrize("name", LAYERED)
def test_one_blemish_hides_no_other(name, as_array):
    mask = np.asarray(gpuseg.segment(pytest.importorskip(as_array).asarray(LAYERED[name])).mask)
    assert dice(mask, DOTS & (LAYERED[name] % 255 > 0)) > 0.95
