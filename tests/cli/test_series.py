from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from tests.io.scenes import TRUTH, grey, refusal, run, save, segment

SPOT = np.zeros_like(TRUTH)
SPOT[37:45, 52:60] = True
NOTHING = np.zeros_like(TRUTH)
GROWING = np.hypot(*np.mgrid[-24:24, -32:32]) < np.reshape([10, 18, 26, 36], (-1, 1, 1))


@pytest.fixture(autouse=True)
def two_objects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("t.npy", grey(np.stack([TRUTH | SPOT] * 3)))


def masks(*options, source="t.npy"):
    segment(source, "m.npy", "--axes", "TYX", "--force", *options)
    return np.load("m.npy")


@pytest.mark.parametrize("name", ["g.npy", "g.zarr"])
def test_an_object_that_fills_the_field_stays_the_object_unless_frames_are_independent(name):
    (np.save if name == "g.npy" else pytest.importorskip("zarr").save_array)(name, grey(GROWING))
    assert_array_equal(masks(source=name), GROWING)
    assert_array_equal(masks("--independent-frames", source=name)[-1], ~GROWING[-1])


def test_frames_too_large_to_follow_share_one_fit(monkeypatch):
    pytest.importorskip("zarr").save_array("g.zarr", grey(GROWING))
    monkeypatch.setattr("gpuseg.cli.scenes.MOST_IN_A_FRAME", 100)
    assert_array_equal(masks(source="g.zarr"), GROWING)


@pytest.mark.parametrize("hint", [SPOT, [SPOT, NOTHING, NOTHING]], ids=["one frame", "first of three"])
def test_a_hint_on_the_first_frame_is_followed(hint):
    np.save("hint.npy", hint)
    assert_array_equal(masks("--connected", "--init", "hint.npy"), [SPOT] * 3)


@pytest.mark.parametrize("options", ["--connected --init", "--connected --model auto --seeds"])
def test_each_frame_may_have_its_own_hint_and_an_empty_one_loses_nothing(options):
    np.save("hint.npy", [SPOT, NOTHING, TRUTH])
    assert_array_equal(masks(*options.split(), "hint.npy"), [SPOT, NOTHING, TRUTH])


@pytest.mark.parametrize("options", [(), ("--independent-frames",)])
def test_each_frame_may_have_its_own_roi(options):
    left = np.indices(TRUTH.shape)[1] < 50
    np.save("roi.npy", [left, NOTHING, ~NOTHING])
    assert_array_equal(masks("--roi", "roi.npy", *options), [TRUTH, NOTHING, TRUTH | SPOT])


@pytest.mark.parametrize(
    "options", [(), ("--independent-frames",), ("--independent-frames", "--box", "4,12,35,51")]
)
@pytest.mark.parametrize("blank", [np.nan, 0])
def test_a_blank_frame_has_an_empty_mask(options, blank):
    np.save("t.npy", [grey(), np.full(TRUTH.shape, blank), grey()])
    assert_array_equal(masks(*options), [TRUTH, NOTHING, TRUTH])


def test_a_blank_frame_is_empty_even_by_the_fit_of_a_dark_object():
    np.save("t.npy", [grey(~TRUTH), np.zeros(TRUTH.shape)])
    assert_array_equal(masks("--independent-frames", "--save-fit", "fit.json"), [TRUTH, NOTHING])


def test_an_error_names_its_frame():
    np.save("hint.npy", [SPOT, ~NOTHING, SPOT])
    assert "t.npy: frame 1: init marks every" in refusal(
        "t.npy", "m.npy", "--axes", "TYX", "--init", "hint.npy"
    )


def test_a_folder_of_frames_reports_each():
    for index, truth in enumerate(GROWING):
        save(Path(f"well/t{5 * index}.png"), grey(truth))
    lines = run("segment", "well", "--stack", "T", "-o", "m.tif").stdout.splitlines()
    assert lines[3].startswith(
        f"well frame 3 -> m.tif: 1 object, {np.count_nonzero(tifffile.imread('m.tif')[3])} pixels"
    )
    assert np.mean((tifffile.imread("m.tif") > 0) == GROWING) > 0.99
