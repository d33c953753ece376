import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

import gpuseg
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


def test_time_is_kept(source, output):
    # No one threshold serves all frames.
    fading = grey(SERIES) * np.float32([1, 0.2, 0.04])[:, None, None]
    tifffile.imwrite(source, fading, imagej=True, metadata={"axes": "TYX", "finterval": 2.5})
    assert [report["frame"] for report in check(source, output, SERIES)] == [0, 1, 2]
    with tifffile.TiffFile(output) as tiff:
        assert (tiff.series[0].axes, tiff.imagej_metadata["finterval"]) == ("TYX", 2.5)


@pytest.mark.parametrize("flag", [0, 1])
@pytest.mark.parametrize("comes_first", [False, True])
def test_a_thumbnail_is_passed_over(source, output, flag, comes_first):
    pages = [(grey(), 0), (colour()[::4, ::4], flag)]
    for pixels, kind in pages[:: -1 if comes_first else 1]:
        tifffile.imwrite(source, pixels, append=True, subfiletype=kind, metadata=None)
    check(source, output, TRUTH)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_positions_may_be_an_axis(source, compression):
    pixels = np.random.default_rng(0).integers(0, 255, (2, 3, 5, 12, 16), "u1")
    tifffile.imwrite(source, pixels, metadata={"axes": "TRZYX"}, compression=compression)
    assert len(gpuseg.io.find_positions(source)) == 3
    assert_array_equal(gpuseg.io.read(source, position=2).pixels, pixels[:, 2])


def test_a_position_that_has_a_file_of_its_own_belongs_to_that_file(tmp_path):
    images = "".join(
        f'<Image ID="Image:{k}"><Pixels ID="Pixels:{k}" DimensionOrder="XYZCT" Type="uint8" '
        f'SizeX="64" SizeY="48" SizeZ="1" SizeC="1" SizeT="1">'
        f'<Channel ID="Channel:{k}"/><TiffData IFD="0" PlaneCount="1">'
        f'<UUID FileName="{k}.ome.tif">urn:uuid:{k}</UUID></TiffData></Pixels></Image>'
        for k in range(2)
    )
    for k, truth in enumerate([TRUTH, TRUTH[::-1]]):
        xml = f'<?xml version="1.0"?><OME UUID="urn:uuid:{k}">{images}</OME>'
        tifffile.imwrite(tmp_path / f"{k}.ome.tif", grey(truth), description=xml, metadata=None, ome=False)
    assert_array_equal(gpuseg.io.read(tmp_path / "1.ome.tif").pixels, grey(TRUTH[::-1]))


def test_each_position_is_segmented_with_its_own_scale_or_else_the_chosen_one(source, output):
    with tifffile.TiffWriter(source, ome=True) as tiff:
        for name, truth, size in ("B2", TRUTH, 1), ("B3", TRUTH[::-1], 2):
            tiff.write(grey(truth), metadata={"Name": name, "PhysicalSizeX": size, "PhysicalSizeY": size})
    reports = segment(source, output)
    assert [(report["position"], report["area"]) for report in reports] == [(0, 512), (1, 2048)]
    assert_array_equal(tifffile.imread(output.with_name("mask_p1.tif")), TRUTH[::-1] * 255)
    check(source, output, TRUTH[::-1], "--position", "B3")
    assert "0 (B2), 1 (B3)" in refusal(source, output, "--position", 2, "--force")
    with pytest.raises(ValueError, match="2 separate images"):
        gpuseg.io.read(source)


@pytest.mark.parametrize(
    ("kind", "names"),
    [("imagej", {"Labels": ["GFP", "DAPI"]}), ("ome", {"Channel": {"Name": ["GFP", "DAPI"]}})],
)
def test_a_channel_is_chosen_by_its_name_or_its_index(source, output, kind, names):
    tifffile.imwrite(
        source, grey(np.stack([TRUTH[::-1], TRUTH])), metadata={"axes": "CYX", **names}, **{kind: True}
    )
    check(source, output, TRUTH, "--channel", "dapi")
    check(source, output, TRUTH[::-1], "--channel", 0, "--force")
    assert "0 (GFP), 1 (DAPI)" in refusal(source, output, "--channel", 2, "--force")


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"ome": True}, {"metadata": None}])
@pytest.mark.parametrize("count", [5, 6])
def test_a_short_last_axis_is_asked_about(source, options, count):
    tifffile.imwrite(source, np.dstack([grey()] * count), **options)
    with pytest.raises(ValueError, match="--axes YXC"):
        gpuseg.io.read(source)
    assert gpuseg.io.read(source, axes="YXC").shape == TRUTH.shape


@pytest.mark.parametrize(
    ("density", "unit", "reported"),
    [(72, "inch", "pixel"), (300, "inch", "pixel"), (37.8, "centimeter", "pixel"), (1200, "inch", "inch")],
)
def test_a_default_resolution_measures_nothing_but_is_passed_on(source, output, density, unit, reported):
    tifffile.imwrite(source, grey(), resolution=(density, density), resolutionunit=unit)
    (report,) = check(source, output, TRUTH)
    assert report["unit"] == reported
    with tifffile.TiffFile(output) as tiff:
        assert tiff.pages[0].resolution == pytest.approx((density, density))


@pytest.mark.parametrize(
    ("dtype", "value"), [("f4", "-9999"), ("f4", "-3.4028234663852886e+38"), ("i2", "-32768"), ("u1", "0")]
)
def test_a_declared_no_data_value_is_missing(source, dtype, value):
    pixels = np.where(TRUTH[::-1], float(value), grey()).astype(dtype)
    tifffile.imwrite(source, pixels, extratags=[(42113, "s", 0, value, True)])
    assert_array_equal(gpuseg.io.read(source).pixels.mask, TRUTH[::-1])


def test_a_colour_is_missing_only_if_all_of_its_channels_are(source):
    pixels = colour() * np.uint8([0, 1, 1]) * ~TRUTH[::-1, :, None]
    tifffile.imwrite(source, pixels, extratags=[(42113, "s", 0, "0", True)])
    assert_array_equal(gpuseg.io.read(source).pixels.mask.any(axis=-1), TRUTH[::-1])


def test_imagejs_signed_values_are_read_as_it_shows_them(source):
    values = grey().astype(np.int16) - 1000
    calibration = {"cf": 0, "c0": -32768.0, "c1": 1.0}
    tifffile.imwrite(source, values.view(np.uint16) ^ 0x8000, imagej=True, metadata=calibration)
    assert_array_equal(gpuseg.io.read(source).pixels, values, strict=True)


def test_a_window_is_in_the_stored_values_where_zero_is_white(source, output):
    tifffile.imwrite(source, np.where(TRUTH, 10, grey(TRUTH[::-1])).astype("u1"), photometric="miniswhite")
    check(source, output, TRUTH, "--window", 0, 40)


@pytest.mark.parametrize("options", [{"metadata": None}, {"imagej": True, "metadata": {"axes": "ZYX"}}])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_stack_that_was_cut_short_is_refused(source, output, options, compression):
    tifffile.imwrite(source, grey(VOLUME), compression=compression, **options)
    source.write_bytes(source.read_bytes()[: source.stat().st_size // 2])
    assert str(source) in refusal(source, output)
    assert not output.exists()
