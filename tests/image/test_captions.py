"""Smoothed text along a border goes, with or without a bar beside it. A row of objects there stays."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data

import gpuseg
from tests.support import dice, jpeg, with_noise

SHAPE = 240, 320
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = (np.hypot(ROWS % 60 - 30, COLUMNS % 80 - 40) < 7) & (abs(ROWS - 120) < 60)


def with_caption(ink=255, place=(8, 6), size=20, words="00:12:30"):
    ImageDraw.Draw(layer := Image.new("L", SHAPE[::-1])).text(place, words, 255, ImageFont.load_default(size))
    picture = with_noise(
        np.where(ink, 60, 200) + np.where(ink, 30, -30) * ndimage.gaussian_filter(1.0 * DOTS, 0.8), 3
    )
    return (picture + np.array(layer) / 255 * (ink - picture)).round().astype("u1")


def assert_only_dots(mask):
    assert dice(mask, DOTS) > 0.93
    assert ndimage.label(mask)[1] == ndimage.label(DOTS)[1]


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize("layout", [{}, {"place": (170, 205), "size": 26, "words": "t = 45 min"}])
@pytest.mark.parametrize("stored", [np.asarray, jpeg])
def test_a_time_stamp_is_no_object(ink, layout, stored):
    assert_only_dots(gpuseg.segment(stored(with_caption(ink, **layout))).mask)


def test_by_every_route(backend):
    assert_only_dots(gpuseg.segment(with_caption(), backend=backend).mask)
    blocks = pytest.importorskip("dask.array").from_array(with_caption(), 100)
    assert_only_dots(gpuseg.segment(blocks).mask.compute())


def test_a_row_of_saturated_discs_along_the_border_stays():
    truth = DOTS | (np.hypot(ROWS - 16, COLUMNS % 24 - 12) < 7)
    assert (
        dice(gpuseg.segment(with_noise(60.0 + 220 * truth, 3).clip(0, 255).astype("u1")).mask, truth) > 0.98
    )


def test_the_first_line_of_a_page_stays():
    title = np.s_[8:36, :290]
    assert 0.1 < gpuseg.segment(data.page()).mask[title].mean() < 0.4
