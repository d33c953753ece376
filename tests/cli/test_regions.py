import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.io.scenes import load, refusal, run, save, segment

ROWS, COLUMNS = np.indices((64, 80))
PHASES = np.full(ROWS.shape, 2, np.uint8)
PHASES[8:32, 8:24] = PHASES[40:56, 8:24] = 1
PHASES[16:48, 40:72] = 3
FRACTIONS = [0.125, 0.675, 0.2]
AUTOMATIC = ("--model", "auto")


def rock(phases=PHASES):
    return np.random.default_rng(0).normal(60 * phases, 4).astype(np.uint8)


@pytest.fixture(autouse=True)
def sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Path("a.png"), rock())


def column(name, path="t.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return [float(row[name] or "nan") for row in csv.DictReader(file)]


@pytest.mark.parametrize("count", [3, "auto"])
def test_regions_are_saved_with_their_fractions(count):
    (report,) = segment("a.png", "m.png", *AUTOMATIC, "--regions", count, "--table", "t.csv", "--overlay")
    assert_array_equal(load("m.png"), PHASES)
    assert report["fractions"] == column("fraction") == FRACTIONS
    tints = load("m.overlay.png")[[128, 16, 256], [102, 16, 358]].astype(int)
    assert len({(tint.argmin(), tint.argmax()) for tint in tints}) == 3
    assert_allclose(column("intensity_mean"), [rock()[k == PHASES].mean() for k in (1, 2, 3)], rtol=1e-6)
    line = run(
        "segment", "a.png", "-o", "m.png", "--regions", count, "--table", "again.csv", "--resume"
    ).stdout
    assert "3 regions of 12.5% 67.5% 20.0%, done before" in line
    assert Path("again.csv").read_bytes() == Path("t.csv").read_bytes()


def test_one_region_may_be_kept_for_its_objects():
    options = ("--regions", 3, "--keep-region", 1, "--objects", "--table", "t.csv")
    (report,) = segment("a.png", "m.png", *AUTOMATIC, *options)
    assert_array_equal(load("m.png"), (PHASES == 1) * np.where(ROWS < 36, 1, 2))
    assert (report["objects"], column("area"), column("fraction")) == (2, [384, 256], [0.125] * 2)


@pytest.mark.parametrize("is_paint", [False, True])
def test_seeds_are_numbers_or_colours_in_order_of_the_images_brightness(is_paint):
    dabs = np.where((ROWS // 4 == 5) & (COLUMNS % 16 // 4 == 3), PHASES, 0)
    paints = np.uint8([(0, 0, 0, 0), (255, 255, 0, 255), (0, 0, 255, 255), (255, 0, 0, 255)])
    save(Path("s.png"), paints[dabs] if is_paint else np.uint8([0, 3, 1, 2])[dabs])
    segment("a.png", "m.png", *AUTOMATIC, "--regions", "auto", "--seeds", "s.png")
    assert_array_equal(load("m.png"), PHASES if is_paint else np.uint8([0, 3, 1, 2])[PHASES])


def test_a_saved_fit_keeps_the_numbers_where_a_region_is_absent():
    save(Path("b.png"), rock(PHASES.clip(2)))
    segment("a.png", "m.png", *AUTOMATIC, "--regions", 3, "--save-fit", "fit.json")
    segment("b.png", "n.png", *AUTOMATIC, "--fit", "fit.json", "--table", "t.csv")
    assert_array_equal(load("n.png"), PHASES.clip(2))
    assert column("fraction") == [0, 0.8, 0.2]
    assert "3 regions, not 4" in refusal("b.png", "o.png", "--fit", "fit.json", "--regions", 4)


def test_a_series_has_one_set_of_regions_and_survives_a_blank_frame():
    frames = np.stack([PHASES * 0, PHASES, PHASES.clip(2)])
    np.save("t.npy", rock(frames) * (frames > 0))
    segment("t.npy", "m.npy", *AUTOMATIC, "--axes", "TYX", "--regions", "auto", "--table", "t.csv")
    assert_array_equal(np.load("m.npy"), frames)
    assert column("frame") == [1, 1, 1, 2, 2, 2]


def test_a_store_is_divided_by_blocks_and_each_region_has_a_mesh():
    zarr = pytest.importorskip("zarr")
    volume = np.stack([PHASES] * 8)
    zarr.create_array("a.zarr", data=rock(volume))
    (report,) = segment("a.zarr", "m.zarr", *AUTOMATIC, "--regions", 3, "--mesh", "m.ply", "--table", "t.csv")
    assert_array_equal(zarr.open("m.zarr", mode="r")["0"], volume)
    assert report["fractions"] == column("fraction") == FRACTIONS
    assert sorted(path.stem for path in Path().glob("*.ply")) == ["m_region1", "m_region2", "m_region3"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--regions many", "--regions"),
        ("--regions 3 --box 1 2 30 40", "--box does not apply"),
        ("--regions 3 --objects", "needs --keep-region"),
        ("--keep-region 1", "needs --regions"),
        ("--regions auto --keep-region 4", "there are 3 regions"),
    ],
)
def test_refusals(options, cause):
    assert cause in refusal("a.png", "m.png", *options.split())
