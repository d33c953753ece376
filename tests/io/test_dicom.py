import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.io.scenes import TRUTH, VOLUME, colour, grey, load, refusal, save, segment

nibabel = pytest.importorskip("nibabel")
pydicom = pytest.importorskip("pydicom")

# Coronal: along a row to the patient's left, down a column to the feet, and slices toward the back.
CORONAL = [1, 0, 0, 0, 0, -1]
IN_RAS = [[-0.5, 0, 0, -10], [0, 0, -2.5, -20], [0, -0.8, 0, 30], [0, 0, 0, 1]]


def dataset(**attributes):
    made = pydicom.Dataset()
    made.update(attributes)
    return made


def write(path, pixels, photometric="MONOCHROME2", **attributes):
    image = dataset(**{"SOPClassUID": pydicom.uid.CTImageStorage, "SeriesInstanceUID": "1.2.3", **attributes})
    image.set_pixel_data(pixels, photometric, 8 * pixels.itemsize)
    path.parent.mkdir(exist_ok=True)
    image.save_as(path, enforce_file_format=True)
    return path


def placed(index):
    position = [10, 20 + 2.5 * index, 30]
    return {"ImagePositionPatient": position, "ImageOrientationPatient": CORONAL, "PixelSpacing": [0.8, 0.5]}


def write_series(folder, truth=VOLUME, prefix="IM", **attributes):
    """Names and numbers are out of order, the thickness is not the gap, and each slice has its own scale."""
    for index, (plane, number) in enumerate(
        zip(grey(truth), [5, 0, 9, 2, 7, 11, 1, 4, 10, 3, 8, 6], strict=True)
    ):
        slope, intercept = 1 / (1 + index), -1000 - 100 * index
        stored = (plane.astype(np.uint16) + 100 * index) * (1 + index)
        scale = {"RescaleSlope": f"{slope:.10g}", "RescaleIntercept": intercept}
        tags = {**placed(index), **scale, "InstanceNumber": number, "SliceThickness": 5, **attributes}
        write(folder / f"{prefix}{number}", stored, **tags)
    return folder


def check(path, truth):
    mask = nibabel.load(path)
    assert_array_equal(np.asarray(mask.dataobj), truth.T)
    assert_allclose(mask.get_sform(), IN_RAS, atol=1e-5)
    assert_allclose(mask.get_qform(), IN_RAS, atol=1e-5)


def test_a_series_is_ordered_rescaled_and_placed(tmp_path):
    folder = write_series(tmp_path / "胸部 1.2")
    shutil.copy(folder / "IM3", folder / "IM3 copy")
    (folder / "notes.txt").write_text("not an image")
    save(folder / "preview.jpg", grey())
    (report,) = segment(folder, tmp_path / "out", "--window", -940, -820)
    check(tmp_path / "out" / "胸部 1.2.nii.gz", VOLUME)
    assert report["volume"] == pytest.approx(VOLUME.sum() * 0.8 * 0.5 * 2.5)


def test_a_nifti_hint_with_flipped_rows_fits_a_series(tmp_path):
    roi = np.zeros(VOLUME.shape, np.uint8)
    roi[:, :28] = 1
    nibabel.Nifti1Image(roi.T, np.array(IN_RAS)).slicer[:, ::-1].to_filename(tmp_path / "roi.nii")
    segment(write_series(tmp_path / "ct"), tmp_path / "m.nii.gz", "--roi", tmp_path / "roi.nii", "--overlay")
    check(tmp_path / "m.nii.gz", VOLUME & roi)


def test_a_nifti_hint_with_flipped_rows_fits_one_slice(tmp_path):
    roi = np.zeros((1, *TRUTH.shape), np.uint8)
    roi[:, :28] = 1
    nibabel.Nifti1Image(roi.T, np.array(IN_RAS)).slicer[:, ::-1].to_filename(tmp_path / "roi.nii")
    segment(write(tmp_path / "a.dcm", grey(), **placed(0)), tmp_path / "m.png", "--roi", tmp_path / "roi.nii")
    assert_array_equal(load(tmp_path / "m.png"), (TRUTH & roi[0]) * 255)


def test_repeated_positions_are_time(tmp_path):
    write_series(tmp_path / "ct", VOLUME[::-1], "A", TemporalPositionIdentifier=2)
    write_series(tmp_path / "ct", VOLUME, "B", TemporalPositionIdentifier=1)
    segment(tmp_path / "ct", tmp_path / "m.nii.gz")
    check(tmp_path / "m.nii.gz", np.stack([VOLUME, VOLUME[::-1]]))


def test_an_enhanced_file_is_a_volume(tmp_path):
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=CORONAL)],
        PixelMeasuresSequence=[dataset(PixelSpacing=[0.8, 0.5])],
        PixelValueTransformationSequence=[dataset(RescaleSlope=1, RescaleIntercept=-1000)],
    )
    frames = [dataset(PlanePositionSequence=[dataset(**placed(index))]) for index in reversed(range(12))]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": frames}
    source = write(tmp_path / "a.dcm", grey(VOLUME[::-1]), **groups)
    segment(source, tmp_path / "m.nii.gz", "--window", -940, -820)
    check(tmp_path / "m.nii.gz", VOLUME)


def test_one_slice_keeps_its_place(tmp_path):
    segment(write(tmp_path / "A.DCM", grey(), **placed(0), SliceThickness=2.5), tmp_path / "out")
    check(tmp_path / "out" / "A.nii.gz", TRUTH[None])


@pytest.mark.parametrize(
    ("pixels", "photometric"), [(~grey(), "MONOCHROME1"), (colour(), "RGB")], ids=["inverted", "rgb"]
)
def test_photometric_interpretations(tmp_path, pixels, photometric):
    segment(write(tmp_path / "1.2.840.7", pixels, photometric), tmp_path / "m.png", "--foreground", "bright")
    assert_array_equal(load(tmp_path / "m.png"), TRUTH * 255)


@pytest.mark.parametrize(
    "syntax", ["JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless", "RLELossless"]
)
def test_compressed_files(tmp_path, syntax):
    gdcm = pytest.importorskip("gdcm")
    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName(str(write(tmp_path / "raw.dcm", grey().astype(np.uint16))))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
    change.SetInput(reader.GetImage())
    assert change.Change()
    writer.SetFileName(str(tmp_path / "a.dcm"))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()
    segment(tmp_path / "a.dcm", tmp_path / "m.png")
    assert_array_equal(load(tmp_path / "m.png"), TRUTH * 255)


def test_a_cine_loop_is_time_and_unexplained_frames_are_asked_about(tmp_path):
    truth = np.stack([TRUTH, TRUTH[::-1]])
    assert len(segment(write(tmp_path / "a.dcm", grey(truth), FrameTime=40), tmp_path / "m.npy")) == 2
    assert_array_equal(np.load(tmp_path / "m.npy"), truth)
    assert "--axes" in refusal(write(tmp_path / "b.dcm", grey(truth)), tmp_path / "n.npy")


@pytest.mark.parametrize(
    ("pixels", "attributes", "cause"),
    [
        (grey(), {"SeriesInstanceUID": "1.2.4", "SeriesDescription": "scout"}, "2 DICOM series: "),
        (grey(), {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}, "differ in orientation"),
        (grey(), placed(13), "from 2.5 to 5 mm apart"),
        (grey(), placed(3), "more often than others"),
        (grey()[1:], {}, "differ in size"),
    ],
)
def test_a_folder_that_is_not_one_volume_is_refused(tmp_path, pixels, attributes, cause):
    write(write_series(tmp_path / "ct") / "extra.dcm", pixels, **placed(12) | attributes)
    assert cause in refusal(tmp_path / "ct", tmp_path / "m.nii.gz")


def test_a_slice_that_was_cut_short_is_not_passed_over(tmp_path):
    last = write_series(tmp_path / "ct") / "IM6"
    last.write_bytes(last.read_bytes()[:420])
    assert "IM6" in refusal(tmp_path / "ct", tmp_path / "m.nii.gz")
