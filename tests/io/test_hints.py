import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, VOLUME, grey, save

WHITE = TRUTH * np.uint8(255)
BLACK = np.zeros_like(WHITE)
SEEDS = np.uint8(TRUTH + 2 * TRUTH[::-1, ::-1] * ~TRUTH)


@pytest.fixture
def image(tmp_path):
    return gpuseg.io.read(save(tmp_path / "image.png", grey()))


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("1-bit.png", TRUTH),
        ("1-bit.tif", TRUTH),
        ("ones.png", TRUTH.astype(np.uint8)),
        ("white.bmp", WHITE),
        ("labels.png", (TRUTH * np.arange(64) * 9).astype(np.uint16)),
        ("float.tif", TRUTH.astype(np.float32)),
        ("rgb.png", np.dstack([WHITE] * 3)),
        ("blue.png", np.dstack([BLACK, BLACK, WHITE])),
        ("opaque.png", np.dstack([WHITE, WHITE, WHITE, ~BLACK])),
        ("black paint.png", np.dstack([BLACK, WHITE])),
        ("white paint.png", np.dstack([~BLACK, WHITE])),
    ],
)
def test_masks_as_people_save_them(tmp_path, image, name, pixels):
    assert_array_equal(gpuseg.io.read_mask(save(tmp_path / name, pixels), image), TRUTH, strict=True)


def test_a_jpegs_ringing_marks_nothing(tmp_path, image):
    path = save(tmp_path / "m.jpg", np.roll(WHITE, 3, (0, 1)))
    assert_array_equal(gpuseg.io.read_mask(path, image), np.roll(TRUTH, 3, (0, 1)))


@pytest.mark.parametrize(("name", "write"), [("m.npy", np.save), ("m.tif", tifffile.imwrite)])
def test_a_thin_volume_takes_its_axes_from_the_image(tmp_path, name, write):
    np.save(tmp_path / "a.npy", grey(VOLUME[:3]))
    write(tmp_path / name, VOLUME[:3])
    image = gpuseg.io.read(tmp_path / "a.npy", axes="ZYX")
    assert_array_equal(gpuseg.io.read_mask(tmp_path / name, image), VOLUME[:3])


@pytest.mark.parametrize(
    ("pixels", "expected"), [(SEEDS, SEEDS), (np.dstack([SEEDS] * 3), SEEDS), (WHITE, TRUTH)]
)
def test_seeds_as_people_save_them(tmp_path, image, pixels, expected):
    assert_array_equal(gpuseg.io.read_seeds(save(tmp_path / "s.png", pixels), image), expected)


@pytest.mark.parametrize(
    ("reader", "name", "pixels", "cause"),
    [
        ("read_mask", "m.tif", np.float32(grey() / 255), "graded"),
        ("read_mask", "m.png", np.dstack([~WHITE, ~WHITE, WHITE // 2]), "every pixel is marked"),
        ("read_mask", "m.png", WHITE[1:], r"\(47, 64\) and the image's is \(48, 64\)"),
        ("read_seeds", "s.jpg", SEEDS, "lossy"),
    ],
)
def test_unclear_hints_are_refused(tmp_path, image, reader, name, pixels, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        getattr(gpuseg.io, reader)(save(tmp_path / name, pixels), image)


INVERTING = np.arange(255, -1, -1).repeat(3).tolist()


@pytest.mark.parametrize("name", ["m.png", "m.bmp", "m.tif", "m.gif"])
@pytest.mark.parametrize("reader", ["read_mask", "read_seeds"])
def test_an_inverting_palette_does_not_turn_a_hint_inside_out(tmp_path, image, name, reader):
    picture = PIL.Image.fromarray(WHITE)
    picture.putpalette(INVERTING)
    picture.save(tmp_path / name, optimize=False)
    assert_array_equal(getattr(gpuseg.io, reader)(tmp_path / name, image), TRUTH)


def test_nor_does_a_tiff_that_shows_zero_as_white(tmp_path, image):
    tifffile.imwrite(tmp_path / "m.tif", WHITE, photometric="miniswhite")
    assert_array_equal(gpuseg.io.read_mask(tmp_path / "m.tif", image), TRUTH)


def test_a_palette_whose_clear_entry_is_not_the_first_is_read_by_its_paint(tmp_path, image):
    picture = PIL.Image.fromarray(np.uint8(~TRUTH))
    picture.putpalette([255, 0, 0, 0, 0, 0])
    picture.save(tmp_path / "m.gif", transparency=1)
    assert_array_equal(gpuseg.io.read_mask(tmp_path / "m.gif", image), TRUTH)


def test_missing_data_in_a_hint_are_unmarked(tmp_path, image):
    pixels = np.where(np.arange(64) > 55, 255, TRUTH).astype(np.uint8)
    tifffile.imwrite(tmp_path / "m.tif", pixels, extratags=[(42113, "s", 0, "255", True)])
    assert_array_equal(gpuseg.io.read_mask(tmp_path / "m.tif", image), TRUTH)
