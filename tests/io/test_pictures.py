import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile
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


def upright(path):
    with PIL.Image.open(path) as picture:
        return np.asarray(PIL.ImageOps.exif_transpose(picture))


def as_stored(path):
    return tifffile.imread(path) if path.suffix == ".tif" else load(path)


def save_oriented(path, pixels, orientation):
    if path.suffix != ".tif":
        return save(path, pixels, exif=oriented(orientation), quality=95)
    tifffile.imwrite(path, pixels, extratags=[(274, "H", 1, orientation, False)])
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
@pytest.mark.parametrize("output", ["m.png", "m.tif"])
def test_a_mask_overlays_whether_or_not_the_tag_is_obeyed(tmp_path, name, output, orientation):
    source, output = save_oriented(tmp_path / name, grey(), orientation), tmp_path / output
    image = gpuseg.io.read(source)
    assert_array_equal(image.pixels, as_stored(source) if name == "a.tif" else upright(source))
    shown = upright(save_oriented(tmp_path / "truth.png", TRUTH, orientation))
    gpuseg.io.write_mask(output, image.pixels > 125, image.geometry)
    assert_array_equal(as_stored(output) > 0, TRUTH)
    assert_array_equal(upright(output) > 0, shown)
    assert_array_equal(gpuseg.io.read_mask(output, image), image.pixels > 125)


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_hint_with_no_tag_is_upright_unless_its_shape_or_its_writer_says_otherwise(tmp_path, orientation):
    source = save_oriented(tmp_path / "a.jpg", grey(), orientation)
    image, truth = gpuseg.io.read(source), upright(source) > 125
    tifffile.imwrite(tmp_path / "fiji.tif", np.uint8(TRUTH), imagej=True)
    hints = [save(tmp_path / "painted.png", truth), tmp_path / "fiji.tif"]
    for hint in hints + [save(tmp_path / "stored.png", TRUTH)] * (orientation == 6):
        assert_array_equal(gpuseg.io.read_mask(hint, image), truth)


def test_a_format_with_no_tag_is_refused_for_a_turned_picture(tmp_path):
    assert "orientation" in refusal(save_oriented(tmp_path / "a.jpg", grey(), 3), tmp_path / "m.bmp")


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.webp"])
def test_an_animation_is_a_series(tmp_path, name):
    later = [PIL.Image.fromarray(grey(TRUTH[::-1]))]
    image = gpuseg.io.read(save(tmp_path / name, grey(), save_all=True, append_images=later, lossless=True))
    assert image.geometry.axes == "TYX"
    assert_array_equal(image.pixels[..., 0], [grey(), grey(TRUTH[::-1])])


@pytest.mark.parametrize(("greatest", "dtype"), [(255, "u1"), (210, "u1"), (4095, ">u2"), (65535, ">u2")])
def test_a_pgm_keeps_its_own_values(tmp_path, greatest, dtype):
    (tmp_path / "a.pgm").write_bytes(
        b"P5\n# a remark\n64 48\n%d\n" % greatest + grey().astype(dtype).tobytes()
    )
    assert_array_equal(gpuseg.io.read(tmp_path / "a.pgm").pixels, grey())


@pytest.mark.parametrize("name", ["a.webp", "a.gif", "a.pgm"])
def test_other_pictures_get_a_lossless_mask(tmp_path, name):
    (report,) = segment(save(tmp_path / name, grey(), quality=95), tmp_path / "out")
    assert_array_equal(load(report["output"]), TRUTH * 255)


def test_the_limit_on_size_is_ours_and_not_pillows(tmp_path, monkeypatch):
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 100)
    assert_array_equal(gpuseg.io.read(save(tmp_path / "a.bmp", grey())).pixels, grey())
    assert PIL.Image.MAX_IMAGE_PIXELS == 100
