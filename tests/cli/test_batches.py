import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from tests.io.scenes import TRUTH, grey, load, refusal, run, save, segment


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Path("in/a.png"), grey())
    save(Path("in/b.v2.JPG"), grey(TRUTH[::-1]))


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_a_folder_gives_a_folder_of_masks():
    Path("in/._a.png").write_bytes(b"left by macOS")
    segment("in", "out/deep", "--overlay")
    assert names("out/deep") == ["a.overlay.png", "a.png", "b.v2.overlay.png", "b.v2.png"]
    assert_array_equal(load("out/deep/a.png"), TRUTH * 255)
    assert_array_equal(load("out/deep/b.v2.png"), TRUTH[::-1] * 255)


def test_the_format_can_be_chosen():
    segment("in", "out", "--format", "TIF")
    assert_array_equal(tifffile.imread("out/a.tif"), TRUTH * 255)


def test_progress_and_skipped_files_go_to_standard_error():
    Path("in/c.heic").write_bytes(b"")
    done = run("segment", "in", "-o", "out", "--progress", "--json")
    assert "2/2" in done.stderr
    assert "c.heic" in done.stderr
    assert len(list(map(json.loads, done.stdout.splitlines()))) == 2


def test_hints_are_matched_by_name():
    columns = np.indices(TRUTH.shape)[1]
    save(Path("roi/a.tif"), columns < 40)
    assert "one image named b.v2" in refusal("in", "out", "--roi", "roi")
    save(Path("roi/b.v2.png"), columns < 44)
    segment("in", "out", "--roi", "roi")
    assert_array_equal(load("out/a.png") > 0, TRUTH & (columns < 40))
    assert_array_equal(load("out/b.v2.png") > 0, TRUTH[::-1] & (columns < 44))


def test_one_bad_file_does_not_stop_the_rest():
    Path("in/aa.png").write_bytes(b"not a picture")
    done = run("segment", "in", "-o", "out", "--json")
    assert done.exit_code == 1
    assert names("out") == ["a.png", "b.v2.png"]
    assert ["error" in json.loads(line) for line in done.stdout.splitlines()] == [False, True, False]
    assert "aa.png: it cannot be read" in done.stderr


def test_an_existing_output_stops_all_work_unless_forced():
    save(Path("out/b.v2.png"), grey())
    assert "--force" in refusal("in", "out")
    assert names("out") == ["b.v2.png"]
    segment("in", "out", "--force")
    assert_array_equal(load("out/b.v2.png"), TRUTH[::-1] * 255)


@pytest.mark.parametrize(
    "words", ["in/a.png in/a.png", "in in", "in/a.png link", "in/b.v2.JPG in/a.png --init in/a.png"]
)
def test_an_input_is_never_overwritten(words):
    Path("link").symlink_to("in")
    assert "is an input" in refusal(*words.split(), "--force")
    assert_array_equal(load("in/a.png"), grey())


def test_a_folder_of_hints_is_never_overwritten():
    save(Path("roi/a.png"), TRUTH)
    assert "is an input" in refusal("in/a.png", "roi", "--roi", "roi", "--force")


@pytest.mark.parametrize("rival", ["in/a.jpg", "in/A.jpg"])
def test_inputs_that_would_share_a_name_are_refused(rival):
    save(Path(rival), grey())
    line = refusal("in", "out", "--force")
    assert all(name in line for name in (Path(rival).name, "a.png", "both"))
    assert not Path("out").exists()


def test_many_inputs_need_a_folder():
    assert "must be a folder" in refusal("in", "m.png")


def test_an_empty_folder_is_an_error():
    Path("empty").mkdir()
    assert "no image" in refusal("empty", "out")


def test_the_report_says_which_images_deserve_a_look_and_why_a_mask_is_empty():
    noise = np.random.default_rng(0).normal(100, 5, (96, 96))
    save(Path("in/blank.png"), noise.astype("u1"))
    save(Path("in/shaded.png"), (noise + np.arange(96)).astype("u1"))
    lines = run("segment", "in", "-o", "out").stdout.splitlines()
    plain, _, blank, shaded = map(
        json.loads, run("segment", "in", "-o", "again", "--json").stdout.splitlines()
    )
    assert plain["confidence"] > 0.5 > shaded["confidence"]
    assert plain["advice"] is None
    assert "blank or plain noise" in blank["advice"]
    assert f"confidence {shaded['confidence']:.2f} - worth a look" in lines[3]


LIBRARIES = {"nii.gz": "nibabel", "nrrd": "nrrd", "mha": "SimpleITK", "h5": "h5py", "zarr": "zarr"}


@pytest.mark.parametrize("suffix", ["png", "tif", "ome.tif", *LIBRARIES])
def test_resuming_keeps_what_is_done_and_reports_it_again(suffix):
    pytest.importorskip(LIBRARIES.get(suffix, "tifffile"))
    (first,) = segment("in/a.png", "out/", "--format", suffix)
    made = Path(first["output"]).stat().st_mtime_ns
    again, second = segment("in", "out", "--format", suffix, "--resume", "--overlay")
    assert again == first | {"resumed": True, "seconds": 0}
    assert (second["resumed"], Path(first["output"]).stat().st_mtime_ns) == (False, made)
    assert {"a.overlay.png", "b.v2.overlay.png"} < set(names("out"))


def test_a_mask_from_elsewhere_is_measured_as_it_is_and_a_misfit_is_left_alone():
    save(Path("out/a.png"), TRUTH & (np.arange(64) < 20))
    save(Path("out/b.v2.png"), TRUTH[1:])
    done = run("segment", "in", "-o", "out", "--resume")
    assert done.stdout == "in/a.png -> out/a.png: 1 object, 96 pixels, done before\n"
    assert "b.v2.png: its shape is (47, 64)" in done.stderr
    assert_array_equal(load("out/b.v2.png"), TRUTH[1:])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_segmented_and_reported():
    name = os.fsdecode(b"K\xe4fer.png")
    save(Path("in", name), grey())
    done = run("segment", "in", "-o", "out", "--smoothness", 0)
    assert (done.exit_code, len(done.stdout.splitlines())) == (0, 3)
    assert_array_equal(load(Path("out", name)), TRUTH * 255)
