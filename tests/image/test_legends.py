"""A scale bar goes, after JPEG or in a box, so that faint objects beside it are found and counted."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import gpuseg
from tests.support import dice, jpeg, with_noise

SHAPE = 320, 400
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = (np.hypot(ROWS % 70 - 35, COLUMNS % 80 - 40) < 7) & (abs(ROWS - 160) < 100)


def with_legend(ink, is_boxed, top=296, tint=1):
    picture = with_noise(np.multiply.outer(130 - 25 * ndimage.gaussian_filter(1.0 * DOTS, 0.8), tint), 3)
    canvas = Image.fromarray(picture.astype("u1"))
    pen, ground = ImageDraw.Draw(canvas), {"black": "white", "white": "black"}[ink]
    if is_boxed:
        pen.rectangle((280, top - 22, 390, top + 12), ground)
    pen.rectangle((290, top, 380, top + 4), ink)
    pen.text((335, top - 3), "100 um", ink, ImageFont.load_default(15), "mb")
    return np.array(canvas)


def assert_only_dots(mask):
    assert dice(mask, DOTS) > 0.93
    assert ndimage.label(mask)[1] == ndimage.label(DOTS)[1]


@pytest.mark.parametrize("ink", ["black", "white"])
@pytest.mark.parametrize("is_boxed", [False, True])
@pytest.mark.parametrize("layout", [{}, {"top": 30}, {"tint": (1, 0.8, 0.9)}])
def test_a_scale_bar_after_jpeg_is_no_object(ink, is_boxed, layout):
    assert_only_dots(gpuseg.segment(jpeg(with_legend(ink, is_boxed, **layout))).mask)


@pytest.mark.parametrize("white", [1.0, np.uint8(255), np.uint16(65535)])
def test_nor_is_its_box_at_any_depth(white):
    image = (with_legend("white", is_boxed=True) / 255 * white).astype(type(white))
    assert_only_dots(gpuseg.segment(image).mask)


def test_by_every_route(backend):
    image = jpeg(with_legend("white", is_boxed=False))
    assert_only_dots(gpuseg.segment(image, backend=backend).mask)
    assert_only_dots(gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 150)).mask.compute())


@pytest.mark.parametrize(
    ("place", "blur"), [(np.s_[150:158, 60:160], 0), (np.s_[20:60, 60:120], 0), (np.s_[20:30, 60:160], 1.2)]
)
def test_a_saturated_rectangle_stays_if_it_is_central_or_stout_or_blurred(place, blur):
    truth = np.zeros(SHAPE, bool)
    truth[place] = True
    image = jpeg(with_noise(60 + 220 * ndimage.gaussian_filter(1.0 * truth, blur), 4))
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


@pytest.mark.parametrize("ink", ["black", "white"])
def test_nor_is_one_that_stands_upright(ink):
    assert_only_dots(gpuseg.segment(jpeg(with_legend(ink, False).T)).mask.T)
