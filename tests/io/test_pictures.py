import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
from numpy.testing import assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, colour, grey, load, refusal, save, segment

imagecodecs = pytest.importorskip("imagecodecs")


def mask_of(source, *options):
    output = source.with_name("mask.png")
    segment(source, output, *options)
    return load(output)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *[("a.png", mode) for mode in ("L", "LA", "RGB", "RGBA", "P", "1")],
        *[("a.bmp", mode) for mode in ("L", "RGB", "RGBA", "P", "1")],
        *[("a.jpg", mode) for mode in ("L", "RGB", "CMYK")],
        ("A.JPEG", "RGB"),
        ("клетки 細胞 (1).PNG", "RGB"),
    ],
)
def test_every_mode_gives_the_same_mask(tmp_path, name, mode):
    picture = PIL.Image.fromarray(colour()).convert(mode, dither=PIL.Image.Dither.NONE)
    picture.save(tmp_path / name, quality=95)
    assert_array_equal(mask_of(tmp_path / name, "--foreground", "bright"), TRUTH * 255)


def test_a_palette_is_read_by_its_colours(tmp_path):
    shuffle = np.random.default_rng(0).permutation(256).astype(np.uint8)
    picture = PIL.Image.fromarray(shuffle[grey()])
    picture.putpalette(np.argsort(shuffle).repeat(3).tolist())
    picture.save(tmp_path / "a.png")
    assert_array_equal(mask_of(tmp_path / "a.png"), TRUTH * 255)


@pytest.mark.parametrize("pixels", [grey(), colour()], ids=["grey", "rgb"])
def test_a_16_bit_png_keeps_its_low_bits(tmp_path, pixels):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels + np.uint16(0x4000)))
    assert_array_equal(mask_of(tmp_path / "a.png"), TRUTH * 255)


def test_a_jpeg_named_png_is_read(tmp_path):
    assert_array_equal(mask_of(save(tmp_path / "a.png", grey(), format="JPEG")), TRUTH * 255)


@pytest.mark.parametrize("scene", [grey, colour])
def test_transparent_pixels_are_never_object(tmp_path, scene):
    hidden = np.zeros_like(TRUTH)
    hidden[:, 54:] = True
    pixels = np.dstack([scene(TRUTH | hidden), np.uint8(255) * ~hidden])
    assert_array_equal(mask_of(save(tmp_path / "a.png", pixels), "--window", 0, 255), TRUTH * 255)


def oriented(orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_exif_turns_image_hint_and_mask_alike(tmp_path, name, orientation):
    left = np.zeros_like(TRUTH)
    left[:, :40] = True
    source = save(tmp_path / name, grey(), exif=oriented(orientation))
    roi = save(tmp_path / "roi.png", left, exif=oriented(orientation))
    with PIL.Image.open(save(tmp_path / "truth.png", TRUTH & left, exif=oriented(orientation))) as truth:
        upright = np.asarray(PIL.ImageOps.exif_transpose(truth))
    assert_array_equal(mask_of(source, "--roi", roi), upright * 255)


def test_a_hint_without_exif_is_taken_as_upright(tmp_path):
    source = save(tmp_path / "a.jpg", np.rot90(grey()), exif=oriented(6))
    assert_array_equal(mask_of(source, "--init", save(tmp_path / "upright.png", TRUTH)), TRUTH * 255)
    assert "turned" in refusal(
        source, tmp_path / "b.png", "--init", save(tmp_path / "raw.png", np.rot90(TRUTH))
    )


def test_an_animated_png_is_not_cut_to_its_first_frame(tmp_path):
    source = save(tmp_path / "a.png", grey(), save_all=True, append_images=[PIL.Image.fromarray(~grey())])
    assert "animated" in refusal(source, tmp_path / "mask.png")


def test_the_limit_on_size_is_ours_and_not_pillows(tmp_path, monkeypatch):
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 100)
    assert_array_equal(gpuseg.io.read(save(tmp_path / "a.bmp", grey())).pixels, grey())
    assert PIL.Image.MAX_IMAGE_PIXELS == 100
