from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, VOLUME, grey, refusal, run, save, segment


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, plane in enumerate(grey(VOLUME)):
        save(Path(f"scan/rock2_rec{index + 1}.png"), plane)


def test_slices_go_in_natural_order_and_a_preview_is_left_out():
    save(Path("scan/rock2_rec_spr.png"), grey()[:9])
    done = run("segment", "scan", "--stack", "z", "-o", "out/", "--smoothness", 0)
    assert "skipping 1 of its files, such as rock2_rec_spr.png" in done.stderr
    assert_array_equal(tifffile.imread("out/scan.tif"), VOLUME * 255)


def test_the_files_may_be_named_and_may_be_frames():
    image = gpuseg.io.read_stack(sorted(Path("scan").iterdir()), "T")
    assert image.geometry.axes == "TYX"
    assert_array_equal(image.pixels, grey(VOLUME))


def test_calibrated_slices_say_nothing_of_their_distance():
    for index in range(2):
        tifffile.imwrite(f"{index}.tif", grey(), imagej=True, resolution=(4, 4), metadata={"unit": "um"})
    image = gpuseg.io.read_stack(".", "Z")
    assert (image.spacing, image.geometry.calibrated) == ((0.25,) * 3, False)


def test_no_data_in_some_slices_of_a_lazy_stack_is_missing():
    pytest.importorskip("dask")
    for index, plane in enumerate(grey(VOLUME)):
        plane[40:] = 255 if index > 5 else plane[40:]
        tifffile.imwrite(f"{index}.tif", plane, extratags=[(42113, "s", 0, "255", True)])
    segment(".", "out/m.tif", "--stack", "Z", "--max-pixels", TRUTH.size)
    assert_array_equal(tifffile.imread("out/m.tif"), VOLUME * 255)


def test_a_hint_may_be_a_folder_of_slices_too():
    roi = np.indices(VOLUME.shape)[0] < 5
    for index, plane in enumerate(roi):
        save(Path(f"roi/{index}.png"), plane)
    segment("scan", "m.tif", "--stack", "Z", "--roi", "roi")
    assert_array_equal(tifffile.imread("m.tif") > 0, VOLUME & roi)


def test_a_large_stack_is_read_lazily_and_saved_piece_by_piece():
    array = pytest.importorskip("dask.array")
    assert isinstance(gpuseg.io.read_stack("scan", "Z", max_pixels=TRUTH.size).pixels, array.Array)
    (report,) = segment("scan", "m.tif", "--stack", "Z", "--max-pixels", TRUTH.size, "--overlay")
    assert report["pixels"] == VOLUME.sum()
    assert_array_equal(tifffile.imread("m.tif"), VOLUME * 255)
    assert sorted(path.name for path in Path().iterdir()) == ["m.overlay.png", "m.tif", "scan"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["rock2_rec14.png"], "missing between rock2_rec12.png and rock2_rec14.png"),
        (["rock2_rec13.png"], "rock2_rec13.png: it is uint8 of shape (47, 64)"),
        (["mask1.png", "mask2.png"], "mask#.png (2 files), rock#_rec#.png (12 files)"),
        ([f"rock3_rec{index + 1}.png" for index in range(12)], "count along 2 axes"),
    ],
)
def test_what_is_not_one_stack_is_refused(names, cause):
    for name in names:
        save(Path("scan", name), grey()[1:])
    assert cause in refusal("scan", "m.tif", "--stack", "Z")


def test_a_slice_is_never_overwritten():
    assert "is an input" in refusal("scan", "scan/rock2_rec3.png", "--stack", "Z", "--force")
