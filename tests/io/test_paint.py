import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter

import gpuseg
from tests.io.scenes import grey, save

SEEDS = np.zeros((48, 64), np.uint8)
SEEDS[10:17, 8:30], SEEDS[34:41, 20:56] = 1, 2
CLEAR, WHITE, BLACK, GREY = (0, 0, 0, 0), (255,) * 4, (0, 0, 0, 255), (128, 128, 128, 255)
RED, GREEN = (255, 0, 0, 255), (0, 160, 0, 255)
LAYERS = {
    "black on clear": (CLEAR, BLACK, CLEAR),
    "red on clear": (CLEAR, RED, CLEAR),
    "black on white": (WHITE, BLACK, WHITE),
    "red on white": (WHITE, RED, WHITE),
    "white on black": (BLACK, WHITE, BLACK),
    "green on black": (BLACK, GREEN, BLACK),
    "white and black on clear": (CLEAR, WHITE, BLACK),
    "white and black on grey": (GREY, WHITE, BLACK),
}


def read(tmp_path, pixels, name="s.png", **options):
    image = gpuseg.io.read(save(tmp_path / "image.png", grey()))
    return gpuseg.io.read_seeds(save(tmp_path / name, pixels, **options), image)


def painted(paper, first, second, softness=0):
    """As a paint program blends a brush into a layer, with the colours not multiplied by the opacity."""
    layer = np.broadcast_to(np.array(paper, float), (*SEEDS.shape, 4))
    for label, colour in (1, first), (2, second):
        cover = gaussian_filter(np.float64(label == SEEDS), softness)[..., None] * (colour != paper)
        if paper == CLEAR:
            layer = np.where(cover > 0, np.where(np.arange(4) == 3, 255 * cover, colour), layer)
        else:
            layer = layer + cover * (colour - layer)
    return layer.round().astype(np.uint8)


def meant(paper, first, second):
    return SEEDS if second != paper else SEEDS == 1


@pytest.mark.parametrize("name", ["s.png", "s.tif", "s.webp"])
@pytest.mark.parametrize("colours", LAYERS.values(), ids=LAYERS)
def test_hard_strokes(tmp_path, colours, name):
    assert_array_equal(read(tmp_path, painted(*colours), name, lossless=True), meant(*colours))


@pytest.mark.parametrize("name", ["s.png", "s.tif"])
@pytest.mark.parametrize("colours", LAYERS.values(), ids=LAYERS)
def test_a_soft_stroke_counts_where_it_has_half_its_strength(tmp_path, colours, name):
    seeds, expected = read(tmp_path, painted(*colours, softness=1.5), name), meant(*colours)
    assert_array_equal(seeds[seeds > 0], expected[seeds > 0])
    assert np.count_nonzero(seeds) > 0.85 * np.count_nonzero(expected)


def test_a_thin_smooth_line_is_one_colour(tmp_path):
    rows, columns = np.indices(SEEDS.shape)
    cover = (1 - abs(rows - 10 - columns / 8)).clip(0)
    assert_array_equal(read(tmp_path, np.uint8(255 - 240 * cover)), cover >= 0.5)


def test_a_faint_stroke_counts_beside_a_strong_one(tmp_path):
    assert_array_equal(read(tmp_path, np.uint8([CLEAR, RED, (255, 0, 0, 60)])[SEEDS]), SEEDS > 0)


@pytest.mark.parametrize("name", ["s.png", "s.gif", "s.tif"])
def test_a_palettes_indices_are_the_seeds(tmp_path, name):
    picture = PIL.Image.fromarray(SEEDS)
    picture.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    picture.save(tmp_path / name)
    image = gpuseg.io.read(save(tmp_path / "image.png", grey()))
    assert_array_equal(gpuseg.io.read_seeds(tmp_path / name, image), SEEDS)


@pytest.mark.parametrize("name", ["s.png", "s.tif"])
def test_one_bit_black_on_white(tmp_path, name):
    assert_array_equal(read(tmp_path, SEEDS != 1, name), SEEDS == 1)


def test_a_white_object_may_outweigh_the_black_around_it(tmp_path):
    large = np.pad(np.ones((40, 56), np.uint8), 4)
    assert_array_equal(read(tmp_path, large * 255), large)


@pytest.mark.parametrize("paper", [CLEAR, WHITE, BLACK])
def test_an_untouched_layer_has_no_seeds(tmp_path, paper):
    assert not read(tmp_path, painted(paper, paper, paper)).any()


@pytest.mark.parametrize(
    ("pixels", "listed"),
    [
        (painted(CLEAR, RED, GREEN), r"\(0, 160, 0\), \(255, 0, 0\)"),
        (painted(WHITE, RED, BLACK, softness=1), r"0, \(255, 0, 0\)"),
        (painted(BLACK, GREY, WHITE, softness=1), "255, 128"),
        (SEEDS * 127, "254, 127"),
        (np.uint8([0, 200, 255])[SEEDS], "255, 200"),
        (SEEDS * 2, "4, 2"),
        (grey(), r"\d+, .* more"),
    ],
)
def test_unclear_colours_are_listed(tmp_path, pixels, listed):
    with pytest.raises(ValueError, match=f"s.png: the meaning of its colours {listed}"):
        read(tmp_path, pixels)
