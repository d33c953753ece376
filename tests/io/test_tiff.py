import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from tests.io.scenes import TRUTH, VOLUME, colour, grey, refusal, segment

STAINS = [f"CD{number}" for number in range(10)]
SERIES = np.stack([TRUTH, np.roll(TRUTH, 5, 1), np.roll(TRUTH, 9, 0)])


@pytest.fixture
def source(tmp_path):
    return tmp_path / "a.tif"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "mask.tif"


def check(source, output, truth, *options):
    reports = segment(source, output, "--foreground", "bright", *options)
    assert_array_equal(tifffile.imread(output), truth * 255)
    return reports


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        *[(grey(), {"compression": name}) for name in ("lzw", "zlib", "packbits", "zstd", "jpeg")],
        (colour(), {"compression": "jpeg"}),
        (colour(), {"tile": (16, 16), "bigtiff": True}),
        (grey().astype(np.uint16) * 200, {"byteorder": ">", "compression": "lzw", "predictor": True}),
        (grey().astype(np.float32) / 1e6, {}),
        (colour()[..., :2], {}),
        (colour().transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate", "metadata": None}),
        (~grey(), {"photometric": "miniswhite"}),
        (TRUTH, {}),
        (~grey(), {"colormap": np.tile(np.arange(255, -1, -1, dtype=np.uint16) * 257, (3, 1))}),
        (np.dstack([~colour(), np.zeros(TRUTH.shape, np.uint8)]), {"photometric": "separated"}),
    ],
)
def test_every_encoding_gives_the_same_mask(source, output, pixels, options):
    tifffile.imwrite(source, pixels, **options)
    check(source, output, TRUTH)


def test_a_fax_is_read(source, output):
    PIL.Image.fromarray(TRUTH).save(source, compression="group4")
    check(source, output, TRUTH)


def test_alpha_hides_pixels(source, output):
    opaque = np.arange(64) < 40
    tifffile.imwrite(source, np.dstack([colour(), np.broadcast_to(opaque * np.uint8(255), TRUTH.shape)]))
    check(source, output, TRUTH & opaque)


def test_a_fourth_stain_is_not_alpha(source, output):
    stain = grey() % 2
    stain[0, 0] = 255
    tifffile.imwrite(source, np.dstack([colour(), stain]))
    check(source, output, TRUTH)


@pytest.mark.parametrize("slices", [3, 4])
@pytest.mark.parametrize("writer", ["tifffile", "pillow", "appending"])
def test_a_few_slices_are_not_rgb(source, output, slices, writer):
    truth = VOLUME[1 : 1 + slices]
    if writer == "tifffile":
        tifffile.imwrite(source, grey(truth), photometric="minisblack")
    elif writer == "pillow":
        first, *rest = map(PIL.Image.fromarray, grey(truth))
        first.save(source, save_all=True, append_images=rest)
    else:
        for plane in grey(truth):
            tifffile.imwrite(source, plane, append=True)
    check(source, output, truth)


@pytest.mark.parametrize("option", [("--axes", "zyx"), ("--channel-axis", "none")])
def test_slices_that_their_writer_took_for_rgb_are_asked_about(source, output, option):
    tifffile.imwrite(source, grey(VOLUME[1:5]), photometric="rgb", planarconfig="separate")
    assert "--axes ZYX" in refusal(source, output)
    check(source, output, VOLUME[1:5], *option)


@pytest.mark.parametrize(
    ("kind", "names"), [("imagej", {"Labels": STAINS}), ("ome", {"Channel": {"Name": STAINS}})]
)
def test_many_channels_are_believed_only_if_named(source, output, kind, names):
    pixels = grey(np.stack([TRUTH] * len(STAINS)))
    tifffile.imwrite(source, pixels, **{kind: True})
    assert "--axes ZYX" in refusal(source, output)
    tifffile.imwrite(source, pixels, metadata=names, **{kind: True})
    check(source, output, TRUTH)


@pytest.mark.parametrize("unit", ["um", "micron", "\\u00B5m"])
def test_imagej_order_and_calibration(source, output, unit):
    metadata = {"axes": "ZCYX", "spacing": 2.0, "unit": unit}
    pixels = colour(VOLUME).transpose(0, 3, 1, 2)
    tifffile.imwrite(source, pixels, imagej=True, resolution=(4, 2), metadata=metadata)
    (report,) = check(source, output, VOLUME)
    assert (report["volume"], report["unit"]) == (VOLUME.sum() * 2 * 0.5 * 0.25, "um")
    with tifffile.TiffFile(output) as tiff:
        assert (tiff.series[0].axes, tiff.pages[0].resolution) == ("ZYX", (4, 2))
        assert (tiff.imagej_metadata["spacing"], tiff.imagej_metadata["unit"]) == (2, "um")


def test_ome_calibration_in_mixed_units(tmp_path):
    source, output = tmp_path / "a.ome.tif", tmp_path / "out" / "a.ome.tif"
    sizes = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 750, "PhysicalSizeZUnit": "nm"}
    pixels = colour(VOLUME).transpose(3, 0, 1, 2)
    tifffile.imwrite(source, pixels, photometric="minisblack", metadata={"axes": "CZYX", **sizes})
    segment(source, output.parent)
    with tifffile.TiffFile(output) as tiff:
        assert_array_equal(tiff.asarray(), VOLUME * 255)
        written = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [written[f"PhysicalSize{axis}"] for axis in "XYZ"] == [0.25, 0.5, 0.75]
    assert (written["PhysicalSizeZUnit"], written["SizeZ"]) == ("\N{MICRO SIGN}m", 12)


def test_plain_resolution_and_orientation_are_kept(source, output):
    tags = {"resolution": (100, 50), "resolutionunit": "centimeter", "extratags": [(274, "H", 1, 4, False)]}
    tifffile.imwrite(source, grey(), **tags)
    (report,) = check(source, output, TRUTH)
    assert (report["area"], report["unit"]) == (pytest.approx(TRUTH.sum() / 5000), "cm")
    with tifffile.TiffFile(output) as tiff:
        page = tiff.pages[0]
        assert (page.resolution, page.resolutionunit, page.tags["Orientation"].value) == ((100, 50), 3, 4)


def test_no_volume_is_made_up_without_a_z_step(source, output):
    tifffile.imwrite(source, grey(VOLUME), resolution=(72, 72), resolutionunit="inch")
    (report,) = check(source, output, VOLUME)
    assert (report["volume"], report["unit"]) == (VOLUME.sum(), "pixel")


def test_time_is_segmented_frame_by_frame(source, output):
    # No one threshold serves all frames.
    fading = grey(SERIES) * np.float32([1, 0.2, 0.04])[:, None, None]
    tifffile.imwrite(source, fading, imagej=True, metadata={"axes": "TYX", "finterval": 2.5})
    assert [report["frame"] for report in check(source, output, SERIES)] == [0, 1, 2]
    with tifffile.TiffFile(output) as tiff:
        assert (tiff.series[0].axes, tiff.imagej_metadata["finterval"]) == ("TYX", 2.5)


def test_a_thumbnail_is_passed_over_and_a_second_image_is_not(source, output):
    tifffile.imwrite(source, grey(), metadata=None)
    tifffile.imwrite(source, colour()[::5, ::5], append=True, subfiletype=1, metadata=None)
    check(source, output, TRUTH)
    tifffile.imwrite(source, grey()[:30], append=True, metadata=None)
    assert "2 separate images" in refusal(source, output, "--force")


@pytest.mark.parametrize("options", [{"metadata": None}, {"imagej": True, "metadata": {"axes": "ZYX"}}])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_stack_that_was_cut_short_is_refused(source, output, options, compression):
    tifffile.imwrite(source, grey(VOLUME), compression=compression, **options)
    source.write_bytes(source.read_bytes()[: source.stat().st_size // 2])
    assert str(source) in refusal(source, output)
    assert not output.exists()
