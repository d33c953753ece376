"""What was burnt into a picture is no object, and what is only flat or thin still is."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data

import gpuseg
from tests.support import dice, with_noise

SHAPE = 240, 300
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = np.hypot(ROWS % 60 - 30, COLUMNS % 60 - 30) < 8
GREY = with_noise(60 + 50 * DOTS, 5).round().astype("u1")
EMPTY = with_noise(np.full(SHAPE, 60), 5).round().astype("u1")
SATURATED = with_noise(60 + 400 * ndimage.gaussian_filter(DOTS * 1.0, 1.5), 5).clip(0, 255).round()


def drawn(*strokes, mode="1"):
    sheet = Image.new(mode, SHAPE[::-1])
    for name, *arguments, options in strokes:
        getattr(ImageDraw.Draw(sheet), name)(*arguments, fill="white", **options)
    return np.array(sheet)


OVERLAYS = {
    "vertical bar": drawn(("rectangle", (286, 150, 290, 220), {})),
    "bar in the middle": drawn(("rectangle", (100, 118, 160, 122), {})),
    "slanted bar": drawn(("line", (45, 45, 80, 72), {"width": 4})),
    "arrow": drawn(
        ("line", (70, 125, 110, 115), {"width": 2}), ("polygon", (108, 108, 122, 112, 111, 122), {})
    ),
    "text": drawn(("text", (100, 52), "t = 12.5 min", {"font": ImageFont.load_default(16)})),
    "half a column": drawn(("line", (61, 0, 61, 120), {})),
    "part of a row": drawn(("line", (100, 181, 220, 181), {})),
}


@pytest.mark.parametrize("value", [0, 170, 255])
@pytest.mark.parametrize("name", OVERLAYS)
def test_an_overlay_is_no_object(name, value):
    where = OVERLAYS[name]
    mask = gpuseg.segment(np.where(where, value, GREY)).mask
    assert dice(mask, DOTS) > 0.99
    assert ndimage.label(mask)[1] == 20
    assert not gpuseg.segment(np.where(where, value, EMPTY)).mask.any()


def test_overlays_in_two_colours(backend):
    image = np.dstack([GREY // 3, GREY, EMPTY])
    image[OVERLAYS["arrow"]], image[OVERLAYS["vertical bar"]] = (255, 255, 0), (255, 255, 255)
    assert dice(gpuseg.segment(image[100:], backend=backend).mask, DOTS[100:]) > 0.99


def test_a_suspect_value_may_be_gone_with_its_frame_and_lines():
    image = np.where((COLUMNS == 100) | (ROWS < 2), 255, GREY)
    assert dice(gpuseg.segment(image).mask, DOTS) > 0.99


def test_a_denoised_picture_is_no_drawing():
    cell = data.cell()
    marked = np.where(np.pad(OVERLAYS["slanted bar"], [(0, 420), (0, 250)]), 255, cell)
    assert dice(gpuseg.segment(marked).mask, gpuseg.segment(cell).mask) > 0.995


def test_a_smoothed_caption_goes_with_its_bar():
    caption = ("text", (100, 108), "50 um", {"font": ImageFont.load_default(22)})
    cover = drawn(("rectangle", (95, 134, 165, 137), {}), caption, mode="L") / 255
    assert dice(gpuseg.segment((GREY * (1 - cover) + 255 * cover).round()).mask, DOTS) > 0.98


@pytest.mark.parametrize("clean", [GREY, SATURATED], ids=["grey", "saturated"])
def test_part_of_a_line_leaves_the_objects_that_it_crosses_whole(clean):
    mask = gpuseg.segment(np.where(drawn(("line", (90, 0, 90, 170), {})), 255, clean)).mask
    assert dice(mask, gpuseg.segment(clean).mask) > 0.995
    assert ndimage.label(mask)[1] == 20


FIBRE = drawn(("line", (20, 30, 150, 90, 270, 200), {"width": 3}))
PAGE = drawn(
    *(
        (
            "text",
            (10, row),
            "the quick brown fox jumps over the lazy dog ",
            {"font": ImageFont.load_default(18)},
        )
        for row in range(9, 230, 20)
    )
)
ROD = drawn(("line", (60, 100, 240, 130), {"width": 7}))
PICTURES = {
    "half-saturated rod": (with_noise(60 + ROD * (100 + 0.8 * COLUMNS), 3).clip(0, 255), ROD),
    "saturated fibre": (
        with_noise(60 + 500 * ndimage.gaussian_filter(FIBRE * 1.0, 0.8), 5).clip(0, 255),
        FIBRE,
    ),
    "noisy line": (with_noise(60 + 100 * FIBRE, 2).round(), FIBRE),
    "page of black print": (np.where(PAGE, 0, EMPTY + 100), PAGE),
    "drawing on a gradient": (np.where(FIBRE, 0, 150 + (ROWS + COLUMNS) // 6), FIBRE),
    "flat discs and a rod": (
        np.where(DOTS | OVERLAYS["slanted bar"], 255, EMPTY),
        DOTS | OVERLAYS["slanted bar"],
    ),
}


@pytest.mark.parametrize("name", PICTURES)
def test_strokes_that_are_the_picture_stay(name):
    image, truth = PICTURES[name]
    mask = gpuseg.segment(image).mask
    assert mask[truth].mean() > 0.95
    assert not (mask & ~ndimage.binary_dilation(truth, iterations=2)).any()


@pytest.mark.parametrize("channels", [1, 3])
def test_blocks_agree_with_memory(channels):
    da = pytest.importorskip("dask.array")
    where = OVERLAYS["text"] | OVERLAYS["vertical bar"] | drawn(("line", (90, 0, 90, 170), {}))
    image = np.dstack([np.where(where, 255, GREY // (1 + k)) for k in range(channels)]).squeeze()
    mask = np.asarray(gpuseg.segment(da.from_array(image, 100)).mask)
    assert dice(mask, gpuseg.segment(image).mask) > 0.995
    assert ndimage.label(mask)[1] == 20
