import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from tests.io.scenes import TRUTH, VOLUME, colour, grey, load, refusal, segment

nibabel = pytest.importorskip("nibabel")

VOXELS = VOLUME.T
OBLIQUE = np.array([[-0.4, 0.3, 0, 90], [0.3, 0.4, 0, -126], [0, 0, 2, -72], [0, 0, 0, 1]])


def write(path, voxels, affine=OBLIQUE):
    nibabel.Nifti1Image(voxels, affine).to_filename(path)
    return path


def voxels_of(path):
    return np.asarray(nibabel.load(path, mmap=False).dataobj)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "мозг 1.NII.GZ"])
@pytest.mark.parametrize("kind", ["Nifti1Image", "Nifti2Image"])
def test_both_transforms_are_kept(tmp_path, name, kind):
    source = getattr(nibabel, kind)(grey(VOXELS), OBLIQUE)
    source.set_qform(np.diag([-0.5, 0.5, 2, 1]), "scanner")
    source.set_sform(OBLIQUE, "mni")
    source.header["cal_max"] = 4000
    source.to_filename(tmp_path / name)
    (report,) = segment(tmp_path / name, tmp_path / "out")
    mask = nibabel.load(report["output"], mmap=False)
    assert_array_equal(np.asarray(mask.dataobj), VOXELS.astype(np.uint8), strict=True)
    assert_allclose(mask.get_sform(), OBLIQUE, rtol=1e-6)
    assert_allclose(mask.get_qform(), np.diag([-0.5, 0.5, 2, 1]))
    assert [mask.header[field] for field in ("qform_code", "sform_code", "cal_max")] == [1, 4, 0]
    assert (report["volume"], report["unit"]) == (pytest.approx(VOXELS.sum() / 2), "mm")


def test_big_endian_and_scaled(tmp_path):
    header = nibabel.Nifti1Header(endianness=">")
    header.set_data_dtype(">i2")
    source = nibabel.Nifti1Image(grey(VOXELS).astype(">i2"), OBLIQUE, header)
    source.header.set_slope_inter(-2, -1000)
    source.to_filename(tmp_path / "a.nii")
    segment(tmp_path / "a.nii", tmp_path / "m.nii", "--window", -1300, -1200, "--foreground", "dark")
    assert_array_equal(voxels_of(tmp_path / "m.nii"), VOXELS)


@pytest.mark.parametrize(
    ("voxels", "truth"),
    [
        (grey(TRUTH.T), TRUTH.T),
        (grey(VOXELS[..., 2:3]), VOXELS[..., 2:3]),
        (grey(VOXELS[..., 1:4]), VOXELS[..., 1:4]),
        (grey(VOXELS[..., None]), VOXELS[..., None]),
        (colour(VOXELS[..., None]), VOXELS),
        (colour(VOXELS).view([(name, "u1") for name in "RGB"])[..., 0], VOXELS),
    ],
    ids=["2D", "one slice", "three slices", "one frame", "vectors", "rgb"],
)
def test_layouts(tmp_path, voxels, truth):
    segment(write(tmp_path / "a.nii", voxels), tmp_path / "m.nii")
    assert_array_equal(voxels_of(tmp_path / "m.nii"), truth)


def test_a_fourth_axis_is_time(tmp_path):
    truth = np.stack([VOXELS, VOXELS[::-1]], axis=-1)
    source = nibabel.Nifti1Image(grey(truth), OBLIQUE)
    source.header["pixdim"][4] = 3
    source.to_filename(tmp_path / "a.nii")
    assert len(segment(tmp_path / "a.nii", tmp_path / "m.nii")) == 2
    assert_array_equal(voxels_of(tmp_path / "m.nii"), truth)
    assert nibabel.load(tmp_path / "m.nii").header.get_zooms() == (0.5, 0.5, 2, 3)


def test_a_hint_with_other_axes_is_turned_to_fit(tmp_path):
    roi = np.zeros(VOXELS.shape, np.uint8)
    roi[:40, :28, :6] = 1
    nibabel.Nifti1Image(roi, OBLIQUE).as_reoriented([[1, -1], [2, 1], [0, -1]]).to_filename(
        tmp_path / "r.nii"
    )
    segment(write(tmp_path / "a.nii", grey(VOXELS)), tmp_path / "m.nii", "--roi", tmp_path / "r.nii")
    assert_array_equal(voxels_of(tmp_path / "m.nii"), VOXELS & roi)


def test_a_hint_that_lies_elsewhere_is_refused(tmp_path):
    shifted = OBLIQUE.copy()
    shifted[2, 3] += 6
    source, roi = write(tmp_path / "a.nii", grey(VOXELS)), write(tmp_path / "r.nii", VOXELS * 1.0, shifted)
    assert "3 voxels" in refusal(source, tmp_path / "m.nii", "--roi", roi)


def test_x_stays_x_between_formats(tmp_path):
    segment(write(tmp_path / "a.nii", grey(VOXELS)), tmp_path / "b.tif")
    assert_array_equal(tifffile.imread(tmp_path / "b.tif"), VOLUME * 255)
    segment(tmp_path / "b.tif", tmp_path / "c.nii")
    assert_array_equal(voxels_of(tmp_path / "c.nii"), VOXELS)
    assert nibabel.load(tmp_path / "c.nii").header.get_zooms() == pytest.approx((0.5, 0.5, 2))
    segment(write(tmp_path / "flat.nii", grey(TRUTH.T)), tmp_path / "flat.png")
    assert_array_equal(load(tmp_path / "flat.png"), TRUTH * 255)
