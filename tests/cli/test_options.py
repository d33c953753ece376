import inspect
import json

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, VOLUME, grey, load, main, refusal, run, save, segment

SPOT = np.zeros_like(TRUTH)
SPOT[37:45, 52:60] = True


@pytest.fixture(autouse=True)
def two_objects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.png", grey(TRUTH | SPOT))
    save(tmp_path / "spot.png", SPOT)
    save(tmp_path / "left.png", np.indices(TRUTH.shape)[1] < 50)
    save(tmp_path / "seeds.png", np.uint8(TRUTH + 2 * SPOT))


def test_every_option_of_segment_is_offered():
    wanted = set(inspect.signature(gpuseg.segment).parameters) - {"image", "callback"}
    assert wanted <= {option.name for option in main.commands["segment"].params}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", TRUTH | SPOT),
        ("--foreground dark", ~(TRUTH | SPOT)),
        ("--box 4 12 35 51", TRUTH),
        ("--box 4,12,35,51 --backend numpy", TRUTH),
        ("--box=4,12,35,51", TRUTH),
        ("--init spot.png --connected", SPOT),
        ("--roi left.png", TRUTH),
        ("--seeds seeds.png", TRUTH),
    ],
)
def test_hints(options, expected):
    segment("a.png", "m.png", *options.split())
    assert_array_equal(load("m.png"), expected * 255)


def test_numbers_end_where_the_input_begins():
    assert run("segment", "--box", 4, 12, 35, 51, "a.png", "-o", "m.png").exit_code == 0
    assert load("m.png")[TRUTH].mean() > 240


def test_settings_reach_the_library(monkeypatch):
    def spy(image, **options):
        seen.update(options)
        return gpuseg.segment(image, **options)

    seen = {}
    monkeypatch.setattr("gpuseg.cli.solving.segment", spy)
    segment(
        "a.png", "m.png", "--solver", "level_set", "--smoothness", 3, "--max-iter", 2, "--spacing", 2, 0.5
    )
    assert (
        seen.items() >= {"solver": "level_set", "smoothness": 3, "max_iter": 2, "spacing": (2, 0.5)}.items()
    )


def test_a_window_picks_soft_tissue_from_air_and_bone():
    scan = np.where(np.arange(64) < 10, -1000, grey().astype(np.int16) - 50)
    np.save("ct.npy", scan)
    segment("ct.npy", "m.npy", "--window", -10, 200, "--foreground", "bright")
    assert_array_equal(np.load("m.npy"), TRUTH)


def test_the_json_line():
    done = run("segment", "a.png", "-o", "m.png", "--json", "--smoothness", 0, "--backend", "numpy")
    report = json.loads(done.stdout)
    expected = {"input": "a.png", "output": "m.png", "backend": "numpy", "objects": 2, "converged": True}
    assert report.items() >= {**expected, "area": 512 + 64, "unit": "pixel"}.items()
    assert report["model"] in gpuseg.models.MODELS
    assert "seconds" in report


def test_the_plain_line_gives_the_physical_size():
    tifffile.imwrite("a.tif", grey(), imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    done = run("segment", "a.tif", "-o", "m.tif", "--smoothness", 0, "--model", "chan_vese")
    assert done.stdout.startswith("a.tif -> m.tif: 1 object, 128 um^2, chan_vese")


def test_the_overlay_colours_only_the_object():
    segment("a.png", "m.png", "--overlay")
    centres = load("m.overlay.png")[4::8, 4::8]
    assert_array_equal(centres[..., 0] != centres[..., 1], TRUTH | SPOT)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent.png m.png", "absent.png: no such file"),
        ("notes.txt m.png", "notes.txt: not in a format"),
        ("a.png m.jpg", "lossy"),
        ("a.png m.gif", "cannot be saved in this format"),
        ("a.png m.png --format tif", "contradicts"),
        ("volume.npy m.png", "PNG cannot hold the axes ZYX"),
        ("a.png m.png --model otsu", "'chan_vese'"),
        ("a.png m.png --backend abacus", "'numpy'"),
        ("a.png m.png --box 1 2 3", "box must be 4"),
        ("a.png m.png --box top,left", "--box"),
        ("a.png m.png --box 0 0 64 48", "not within an image of shape (48, 64)"),
        ("a.png m.png --window 400 40", "LOW and then"),
        ("a.png m.png --window 1000 2000", "from 44 to 206"),
        ("a.png m.png --roi absent.png", "absent.png: no such file"),
        ("a.png m.png --scheduler unused", "only to a Zarr"),
        ("a.png m.png --connected", "needs init"),
        ("a.png m.png --max-pixels 1000", "--max-pixels"),
    ],
)
def test_a_users_error_is_one_line(tmp_path, words, cause):
    (tmp_path / "notes.txt").write_text("no image")
    np.save("volume.npy", grey(VOLUME))
    assert cause in refusal(*words.split())
    assert not list(tmp_path.glob("m.*"))


def test_a_full_gpu_is_explained(monkeypatch):
    memory = pytest.importorskip("cupy.cuda.memory")

    def exhaust(image, **options):
        raise memory.OutOfMemoryError(8_000_000_000, 3_000_000_000)

    monkeypatch.setattr("gpuseg.cli.solving.segment", exhaust)
    line = refusal("a.png", "m.png")
    assert all(part in line for part in ("GPU", "8,000,000,000 bytes", "3,000,000,000", "--backend numpy"))
