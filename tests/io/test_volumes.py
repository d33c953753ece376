"""NRRD, MetaImage, Analyze, MRC and HDF5, against ITK's readers and writers where it has them."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, VOLUME, colour, grey, refusal, segment

sitk = pytest.importorskip("SimpleITK")
nibabel = pytest.importorskip("nibabel")
nrrd = pytest.importorskip("nrrd")
h5py = pytest.importorskip("h5py")
mrcfile = pytest.importorskip("mrcfile")

PLACED = [".nrrd", ".nhdr", ".mha", ".mhd", ".hdr", ".nii"]


def oblique(path, pixels, is_vector=False):
    image = sitk.GetImageFromArray(pixels, isVector=is_vector)
    count = image.GetDimension()
    direction = np.eye(count)
    direction[:2, :2] = [[0.6, -0.8], [0.8, 0.6]]
    image.SetSpacing([0.5, 0.7, 2, 1][:count])
    image.SetOrigin([10, -20, 30, 0][:count])
    image.SetDirection(direction.ravel().tolist())
    sitk.WriteImage(image, str(path))
    return path


def bright(source, output, **options):
    image = gpuseg.io.read(source, **options)
    pixels = image.pixels[..., 0] if image.channel_axis else image.pixels
    gpuseg.io.write_mask(output, pixels > 125, image.geometry, note="a note")
    assert_array_equal(gpuseg.io.read_mask(output, image), pixels > 125)
    return image


def check_in_itk(source, output, truth, parts=("GetOrigin", "GetSpacing", "GetDirection")):
    original, mask = (sitk.ReadImage(str(path)) for path in (source, output))
    for part in parts:
        assert_allclose(getattr(mask, part)(), getattr(original, part)(), atol=1e-5)
    assert_array_equal(sitk.GetArrayFromImage(mask), truth)


@pytest.mark.parametrize("source", PLACED)
@pytest.mark.parametrize("output", PLACED)
def test_a_mask_lies_where_its_image_does(tmp_path, source, output):
    source, output = oblique(tmp_path / f"a{source}", grey(VOLUME)), tmp_path / f"m{output}"
    assert sorted(bright(source, output).spacing) == pytest.approx([0.5, 0.7, 2])
    check_in_itk(source, output, VOLUME)


@pytest.mark.parametrize("suffix", [".nrrd", ".mha"])
@pytest.mark.parametrize(
    ("truth", "scene", "axes"),
    [
        (TRUTH, grey, "YX"),
        (TRUTH[None], grey, "YX"),
        (TRUTH, colour, "YX"),
        (VOLUME, colour, "ZYX"),
        (np.stack([VOLUME] * 2), grey, "TZYX"),
    ],
)
def test_layouts(tmp_path, suffix, truth, scene, axes):
    source, output = oblique(tmp_path / f"a{suffix}", scene(truth), scene is colour), tmp_path / f"m{suffix}"
    assert bright(source, output).geometry.axes == axes
    check_in_itk(source, output, truth)


@pytest.mark.parametrize("unit", ["um", "microns", "\N{MICRO SIGN}m"])
def test_a_nrrd_keeps_its_space_and_its_unit(tmp_path, unit):
    fields = ["NRRD0004", "type: uint8", "dimension: 3", "space: right-anterior-superior", "sizes: 64 48 12"]
    fields += ["space directions: (0,2,0) (-3,0,0) (0,0,4)", "space origin: (1,2,3)", "encoding: raw"]
    fields += ["space units:" + f' "{unit}"' * 3, "\n"]
    (tmp_path / "a.nrrd").write_bytes("\n".join(fields).encode() + grey(VOLUME).tobytes())
    image = bright(tmp_path / "a.nrrd", tmp_path / "m.nrrd")
    assert (image.spacing, image.geometry.unit) == ((4, 3, 2), "um")
    assert_array_equal(image.geometry.affine[:3], [[0, -3, 0, 1], [2, 0, 0, 2], [0, 0, 4, 3]])
    check_in_itk(tmp_path / "a.nrrd", tmp_path / "m.nrrd", VOLUME)


def test_a_folder_of_headers_and_their_pixels_is_one_image_each(tmp_path):
    (tmp_path / "in").mkdir()
    for name in "a.hdr", "b.mhd", "c.nhdr":
        oblique(tmp_path / "in" / name, grey(VOLUME))
    assert [report["pixels"] for report in segment(tmp_path / "in", tmp_path / "out")] == [VOLUME.sum()] * 3
    assert "is an input" in refusal(tmp_path / "in" / "a.hdr", tmp_path / "in" / "a.img", "--force")


def test_an_analyze_mask_has_its_images_header(tmp_path):
    nibabel.Spm2AnalyzeImage(grey(VOLUME.T).astype("i2"), np.diag([-0.5, 0.7, 2, 1])).to_filename(
        tmp_path / "a.img"
    )
    assert bright(tmp_path / "a.img", tmp_path / "m.hdr").spacing == pytest.approx((0.5, 0.7, 2))
    check_in_itk(tmp_path / "a.hdr", tmp_path / "m.hdr", VOLUME)
    assert_allclose(nibabel.load(tmp_path / "m.hdr").affine, nibabel.load(tmp_path / "a.hdr").affine)


def test_an_mrc_mask_has_its_images_voxels_and_origin(tmp_path):
    source, output = oblique(tmp_path / "a.mrc", grey(VOLUME).astype("f4")), tmp_path / "m.mrc"
    image = bright(source, output)
    assert (image.spacing, image.geometry.unit) == ((2, 0.7, 0.5), "Å")
    check_in_itk(source, output, VOLUME, ("GetOrigin", "GetSpacing"))


def test_an_mrc_with_other_axes_is_put_in_order_and_its_mask_put_back(tmp_path):
    with mrcfile.new(tmp_path / "a.map", grey(VOLUME.T).astype("f4", order="C")) as file:
        file.header.mapc, file.header.maps = 3, 1
    assert_array_equal(bright(tmp_path / "a.map", tmp_path / "m.mrc").pixels > 125, VOLUME)
    assert_array_equal(mrcfile.read(tmp_path / "m.mrc"), VOLUME.T)


def test_imods_bytes_are_unsigned(tmp_path):
    mrcfile.write(tmp_path / "a.rec", grey(VOLUME).view("i1"))
    with (tmp_path / "a.rec").open("rb+") as file:
        file.seek(152)
        file.write(b"IMOD")
    assert_array_equal(gpuseg.io.read(tmp_path / "a.rec").pixels, grey(VOLUME))


def test_hdf5_has_ilastiks_axes_and_fijis_voxel_size(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        data = file.create_dataset("t0/raw", data=colour(VOLUME).transpose(3, 0, 1, 2))
        data.attrs["axistags"] = json.dumps({"axes": [{"key": key} for key in "czyx"]})
        data.attrs["element_size_um"] = [3, 0.5, 0.25]
        file["times"] = np.arange(5)
    assert bright(tmp_path / "a.h5", tmp_path / "m.h5").spacing == (3, 0.5, 0.25)
    with h5py.File(tmp_path / "m.h5") as file:
        assert_array_equal(file["mask"], VOLUME)
        assert_array_equal(file["mask"].attrs["element_size_um"], [3, 0.5, 0.25])


def test_one_of_several_datasets_must_be_chosen(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["labels"], file["raw"] = TRUTH[1:], grey()
    assert "0 (labels), 1 (raw)" in refusal(tmp_path / "a.h5", tmp_path / "m.npy")
    segment(tmp_path / "a.h5", tmp_path / "m.npy", "--dataset", "/raw")
    assert_array_equal(np.load(tmp_path / "m.npy"), TRUTH)


@pytest.mark.parametrize("suffix", [".nrrd", ".mha", ".mrc"])
def test_a_volume_that_was_cut_short_or_is_too_large_is_named(tmp_path, suffix):
    path = oblique(tmp_path / f"a{suffix}", grey(VOLUME).astype("i2"))
    with pytest.raises(ValueError, match="declares 36,864 pixels"):
        gpuseg.io.read(path, max_pixels=36863)
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(ValueError, match=f"a{suffix}: "):
        gpuseg.io.read(path)


@pytest.mark.parametrize("suffix", [".tif", ".nii", ".nrrd", ".mha", ".mrc"])
@pytest.mark.parametrize("greatest", [200, 300, 70_000])
def test_labels_keep_their_values(tmp_path, suffix, greatest):
    labels = VOLUME * (greatest - np.arange(64))
    labels[0, 0, 0] = greatest
    gpuseg.io.write_labels(tmp_path / f"m{suffix}", labels)
    assert_array_equal(sitk.GetArrayFromImage(sitk.ReadImage(str(tmp_path / f"m{suffix}"))), labels)


def test_more_labels_than_a_format_holds_are_refused(tmp_path):
    with pytest.raises(ValueError, match="PNG cannot hold 70,000 labels"):
        gpuseg.io.write_labels(tmp_path / "m.png", TRUTH * 70_000)
