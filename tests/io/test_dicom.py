import shutil

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

import gpuseg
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
    is_anonymous = "SOPInstanceUID" in attributes
    image.set_pixel_data(pixels, photometric, 8 * pixels.itemsize, generate_instance_uid=not is_anonymous)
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
        (grey(), {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}, "differ in orientation; move extra.dcm"),
        (grey(), placed(13), "IM6 and extra.dcm are 5 mm apart"),
        (grey(), placed(3), "that of extra.dcm and IM2 has 2"),
        (grey()[1:], {}, "differ in size; move extra.dcm"),
    ],
)
def test_a_folder_that_is_not_one_volume_is_refused(tmp_path, pixels, attributes, cause):
    write(write_series(tmp_path / "ct") / "extra.dcm", pixels, **placed(12) | attributes)
    assert cause in refusal(tmp_path / "ct", tmp_path / "m.nii.gz")


def test_a_slice_that_was_cut_short_is_not_passed_over(tmp_path):
    last = write_series(tmp_path / "ct") / "IM6"
    last.write_bytes(last.read_bytes()[:420])
    assert "IM6" in refusal(tmp_path / "ct", tmp_path / "m.nii.gz")


AXIAL = [1, 0, 0, 0, 1, 0]


def write_axial(folder, heights, orientation=AXIAL, **attributes):
    """Numbered in the order of `heights`."""
    for index, (plane, height) in enumerate(zip(grey(VOLUME).astype("u2"), heights, strict=True)):
        place = {"ImagePositionPatient": [4, 5, float(height)], "ImageOrientationPatient": orientation}
        tags = {**place, "PixelSpacing": [0.8, 0.5], "InstanceNumber": index + 1, **attributes}
        write(folder / f"{index:02}.dcm", plane, **tags)
    return folder


def in_itk(path):
    sitk = pytest.importorskip("SimpleITK")
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(path)) if path.is_dir() else str(path)
    return sitk, sitk.ReadImage(files)


def check_in_itk(source, output):
    """Save the bright voxels, and find them where ITK finds those of the source."""
    image = gpuseg.io.read(source)
    gpuseg.io.write_mask(output, image.pixels > image.pixels.max() / 2, image.geometry)
    (sitk, original), (_, mask) = in_itk(source), in_itk(output)
    for part in "GetOrigin", "GetSpacing", "GetDirection":
        assert_allclose(getattr(mask, part)(), getattr(original, part)(), atol=1e-4)
    values = sitk.GetArrayFromImage(original)
    assert_array_equal(sitk.GetArrayFromImage(mask), values > values.max() / 2)
    return image


def test_a_tiff_goes_by_slice_number_and_a_volume_format_by_position(tmp_path):
    image = check_in_itk(write_axial(tmp_path / "ct", -2.5 * np.arange(12)), tmp_path / "m.nii")
    gpuseg.io.write_mask(tmp_path / "m.tif", image.pixels > 125, image.geometry)
    assert_array_equal(tifffile.imread(tmp_path / "m.tif"), VOLUME * 255)
    for hint in "m.tif", "m.nii":
        assert_array_equal(gpuseg.io.read_mask(tmp_path / hint, image), VOLUME[::-1])


def test_slices_that_share_a_uid_are_all_read(tmp_path):
    folder = write_axial(tmp_path / "ct", np.arange(12), SOPInstanceUID="1.2.3.4", InstanceNumber=1)
    shutil.copy(folder / "03.dcm", folder / "copy.dcm")
    assert_array_equal(gpuseg.io.read(folder).pixels, grey(VOLUME))


@pytest.mark.parametrize("name", ["m.nii.gz", "m.nrrd", "m.mha"])
def test_a_tilted_gantry_overlays_in_itk_and_takes_what_is_drawn_there(tmp_path, name):
    folder = write_axial(tmp_path / "ct", 3 * np.arange(12), [1, 0, 0, 0, 0.96, -0.28])
    image = check_in_itk(folder, tmp_path / name)
    sitk, original = in_itk(folder)
    sitk.WriteImage(original > 125, str(tmp_path / f"drawn {name}"))
    for hint in name, f"drawn {name}":
        assert_array_equal(gpuseg.io.read_seeds(tmp_path / hint, image), VOLUME)
    assert np.prod(image.spacing) == pytest.approx(0.5 * 0.8 * 3 * 0.96)
    if name == "m.nii.gz":
        assert_allclose(nibabel.load(tmp_path / name).get_sform()[:3, 2], [0, 0, 3], atol=1e-6)


def test_a_dose_grid_is_placed_and_in_grays(tmp_path):
    tags = {"GridFrameOffsetVector": [3 * k for k in range(12)], "FrameIncrementPointer": 0x3004000C}
    tags |= {"SOPClassUID": pydicom.uid.RTDoseStorage, "DoseGridScaling": 0.25, **placed(0)}
    image = check_in_itk(write(tmp_path / "a.dcm", grey(VOLUME).astype("u2"), **tags), tmp_path / "m.nii")
    assert_array_equal(image.pixels, grey(VOLUME) / 4)


@pytest.mark.parametrize("gap", [4, -4])
def test_spect_is_placed_by_its_detector(tmp_path, gap):
    detector = dataset(ImagePositionPatient=[4, 5, 6], ImageOrientationPatient=AXIAL)
    tags = {"DetectorInformationSequence": [detector], "SliceVector": list(range(1, 13))}
    tags |= {"SOPClassUID": pydicom.uid.NuclearMedicineImageStorage, "PixelSpacing": [2, 2]}
    image = gpuseg.io.read(write(tmp_path / "a.dcm", grey(VOLUME), SpacingBetweenSlices=gap, **tags))
    assert_array_equal(image.pixels, grey(VOLUME)[:: np.sign(gap)])
    assert_allclose(image.geometry.affine[:3, 2:].T, [[0, 0, 4], [-4, -5, min(6, 6 + 11 * gap)]])


@pytest.mark.parametrize("gap", [0.625, 0.3125, 1.25])
def test_positions_may_be_rounded(tmp_path, gap):
    image = gpuseg.io.read(write_axial(tmp_path / "ct", (gap * np.arange(12)).round(1)))
    assert image.spacing[0] == pytest.approx(gap, abs=0.01)


def test_a_change_of_thickness_is_named_however_small(tmp_path):
    heights = np.cumsum([2.5] * 7 + [2.7] * 5).round(1)
    with pytest.raises(ValueError, match=r"06.dcm and 07.dcm are 2.7 mm apart"):
        gpuseg.io.read(write_axial(tmp_path / "ct", heights))


@pytest.mark.parametrize(
    ("kind", "value", "limit"), [("SS", -2000, None), ("US", 63536, None), ("SS", -1990, -2010)]
)
def test_padding_is_missing(tmp_path, kind, value, limit):
    path = write(
        tmp_path / "a.dcm",
        np.where(TRUTH[::-1], -2000, grey().astype("i2")),
        RescaleSlope=2,
        RescaleIntercept=5,
    )
    file = pydicom.dcmread(path)
    file.add_new("PixelPaddingValue", kind, value)
    if limit:
        file.add_new("PixelPaddingRangeLimit", kind, limit)
    file.save_as(path)
    assert_array_equal(gpuseg.io.read(path).pixels.mask, TRUTH[::-1])


def test_a_window_is_in_the_files_units_where_greater_is_darker(tmp_path):
    stored = np.where(TRUTH, 10, grey(TRUTH[::-1])).astype("u2")
    source = write(tmp_path / "a.dcm", stored, "MONOCHROME1", RescaleSlope=2, RescaleIntercept=100)
    assert_array_equal(gpuseg.io.read(source).values, 2 * stored + 100)
    segment(source, tmp_path / "m.png", "--window", 100, 180, "--foreground", "bright")
    assert_array_equal(load(tmp_path / "m.png"), TRUTH * 255)


@pytest.mark.parametrize("tags", [[{"SeriesInstanceUID": "1.2.4"}, {}], [{"Modality": "DX"}] * 2])
def test_a_folder_of_radiographs_is_a_batch(tmp_path, tags):
    for name, truth, own in zip(["a.dcm", "IM1"], [TRUTH, TRUTH[::-1]], tags, strict=True):
        write(tmp_path / "in" / name, grey(truth), **own)
    segment(tmp_path / "in", tmp_path / "out", "--format", "png")
    assert_array_equal(
        [load(tmp_path / "out" / name) > 0 for name in ("a.png", "IM1.png")], [TRUTH, TRUTH[::-1]]
    )


@pytest.mark.parametrize("is_implicit", [True, False])
@pytest.mark.parametrize("name", ["a.dcm", "IM1"])
def test_a_file_with_no_header_is_read(tmp_path, name, is_implicit):
    file = pydicom.dcmread(write(tmp_path / name, grey().astype("u2")))
    file.preamble, file.file_meta = None, pydicom.dataset.FileMetaDataset()
    file.save_as(tmp_path / name, implicit_vr=is_implicit, little_endian=True)
    assert b"DICM" not in (tmp_path / name).read_bytes()[:132]
    assert_array_equal(gpuseg.io.read(tmp_path / name).pixels, grey())
