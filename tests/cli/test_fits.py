from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, grey, load, refusal, run, save


@pytest.fixture(autouse=True)
def plate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Path("plate/a.png"), grey())
    save(Path("plate/b.png"), grey(~TRUTH))


def succeed(*words):
    done = run("segment", *words, "--smoothness", 0)
    assert done.exit_code == 0, done.output


def test_a_plate_is_judged_by_the_fit_of_its_first_well_and_so_is_the_next():
    succeed("plate", "-o", "out", "--save-fit", "fit.json")
    succeed("plate/b.png", "-o", "later.png", "--fit", "fit.json")
    succeed("plate/b.png", "-o", "alone.png")
    assert_array_equal([load(name) > 0 for name in ("out/b.png", "later.png")], [~TRUTH] * 2)
    assert_array_equal(load("alone.png") > 0, TRUTH)
    assert isinstance(gpuseg.Fit.load("fit.json"), gpuseg.Fit)


def test_a_series_is_fitted_on_its_first_frame_with_an_object():
    np.save("t.npy", [np.full(TRUTH.shape, 50), grey(), grey(~TRUTH)])
    succeed("t.npy", "-o", "m.npy", "--axes", "TYX", "--save-fit", "fit.json")
    assert_array_equal(np.load("m.npy")[1:], [TRUTH, ~TRUTH])


def test_texture_tells_apart_what_has_one_histogram():
    rows, columns = np.indices((128, 128))
    disc = np.hypot(rows - 64, columns - 64) < 38
    np.save(
        "a.npy",
        np.sin(1.6 * np.where(disc, rows, columns)) + np.random.default_rng(0).normal(0, 0.2, disc.shape),
    )
    assert run("segment", "a.npy", "-o", "m.npy", "--features", "texture").exit_code == 0
    assert (np.load("m.npy") == disc).mean() > 0.95


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--fit plate/a.png", "plate/a.png cannot be read"),
        ("--fit absent.json", "absent.json"),
        ("--fit fit.json --model chan_vese", "holds its own model"),
        ("--save-fit plate/a.png --force", "is an input"),
        ("--save-fit fit.json --model guided", "cannot be fitted"),
        ("--features texture --model chan_vese", "bhattacharyya"),
    ],
)
def test_refusals(options, cause):
    assert cause in refusal("plate", "out", *options.split())
    assert not Path("out").exists()


def test_detail_finds_stripes_under_a_ramp():
    image, truth = gpuseg.datasets.striped_object((128, 128))
    np.save("a.npy", image + 6 * image.std() * np.linspace(0, 1, 128))
    assert run("segment", "a.npy", "-o", "m.npy", "--features", "detail").exit_code == 0
    assert (np.load("m.npy") == truth).mean() > 0.98
