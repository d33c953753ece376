import csv
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from skimage.measure import regionprops_table

from tests.io.scenes import TRUTH, grey, load, refusal, save, segment

ROWS, COLUMNS = np.indices(TRUTH.shape)


def disc(row, column, radius=9):
    return np.hypot(ROWS - row, COLUMNS - column) < radius


PAIR, LONE = disc(14, 14) | disc(14, 30), disc(34, 50)


@pytest.fixture(autouse=True)
def nuclei(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Path("in/a.png"), grey(PAIR | LONE))
    save(Path("in/b.png"), grey(LONE))


def table(path="t.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(name, kind=float):
    return [kind(row[name]) for row in table()]


@pytest.mark.parametrize(
    ("options", "count"), [((), 3), (("--no-split",), 2), (("--no-split", "--min-size", 300), 1)]
)
def test_objects_are_saved_counted_and_listed(options, count):
    (report,) = segment("in/a.png", "m.png", "--objects", "--table", "t.csv", *options)
    assert_array_equal(np.unique(load("m.png")), np.arange(count + 1))
    assert (report["objects"], report["pixels"]) == (count, sum(column("area")))
    assert column("label", int) == list(range(1, count + 1))


def test_a_table_alone_leaves_the_mask_a_mask():
    reports = segment("in", "out", "--table", "t.csv")
    assert_array_equal(load("out/a.png"), (PAIR | LONE) * 255)
    assert [report["objects"] for report in reports] == [3, 1]
    assert column("file", Path) == [Path("in/a.png")] * 3 + [Path("in/b.png")]


def test_the_table_is_in_the_files_units_and_measures_every_channel_unclipped():
    stains = np.stack([ROWS * COLUMNS, grey(PAIR | LONE)]).astype("u2")
    tifffile.imwrite("a.tif", stains, imagej=True, resolution=(4, 2), metadata={"axes": "CYX", "unit": "um"})
    segment("a.tif", "m.tif", "--channel", 1, "--window", 80, 150, "--objects", "--table", "t.csv")
    wanted = ["area", "centroid", "bbox", "axis_major_length", "intensity_mean", "intensity_max"]
    expected = regionprops_table(tifffile.imread("m.tif"), np.dstack(stains), wanted, spacing=(0.5, 0.25))
    for name, values in expected.items():
        assert_allclose(column(name), values, rtol=1e-6)
    assert column("intensity_mean") == column("intensity_mean-1")
    assert {(row["unit"], row["axes"]) for row in table()} == {("um", "YX")}


def test_more_than_255_objects_get_a_wider_type():
    spots = np.tile(np.pad(np.ones((4, 4), bool), 3), (17, 17))
    segment(save(Path("many.png"), grey(spots)), "m.png", "--objects")
    assert load("m.png").max() == 17 * 17


def test_no_object_leaves_the_columns():
    segment(save(Path("blank.png"), np.zeros_like(grey())), "m.png", "--objects", "--table", "t.csv")
    assert '"file","frame","label"' in Path("t.csv").read_text("utf-8-sig")
    assert not table()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_stay_text_and_stay_paths():
    names = ["=1+1.png", "@a.png", "-b.png", 'c;=2,"d".png', "細胞.png"]
    for name in [*names, os.fsdecode(b"K\xe4fer.png")]:
        save(Path("odd", name), grey(LONE))
    os.chdir("odd")
    segment(".", "out", "--table", "t.csv")
    assert {Path(name) for name in column("file", str)} == {*map(Path, names), Path(r"K\udce4fer.png")}
    assert not any(name[0] in "=+-@" for name in column("file", str))


def test_the_overlay_draws_a_line_between_objects_that_touch():
    segment("in/a.png", "whole.png", "--overlay")
    segment("in/a.png", "parted.png", "--overlay", "--objects")
    whole, parted = (load(f"{name}.overlay.png")[8 * 14, 8 * 18 : 8 * 27] for name in ("whole", "parted"))
    assert whole.min() > 150 > parted.min()


@pytest.mark.parametrize("options", [(), ("--objects",)])
def test_resuming_gives_the_table_of_one_whole_run(options):
    segment("in", "whole", "--table", "whole.csv", *options)
    segment("in/a.png", "out/", *options)
    segment("in", "out", "--table", "t.csv", "--resume", *options)
    assert table() == table("whole.csv")


def test_resuming_keeps_other_inputs_rows_and_the_users_columns():
    segment("in", "out", "--table", "t.csv")
    lines = Path("t.csv").read_text("utf-8").splitlines()
    Path("t.csv").write_text("".join(f"{line},note {k}\n" for k, line in enumerate(lines)), "utf-8")
    before = table()
    segment(Path("in/b.png").absolute(), "out", "--table", "t.csv", "--resume")
    assert table() == [*before[:3], before[3] | {"file": str(Path("in/b.png").absolute())}]


def test_resuming_spares_a_file_that_is_something_else():
    Path("t.csv").write_text("name;size\n")
    assert "cannot be continued" in refusal("in", "out", "--table", "t.csv", "--resume")
    segment("in/a.png", "m.png")
    assert "holds a mask, not objects" in refusal("in/a.png", "m.png", "--objects", "--resume")


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
def test_an_object_keeps_its_label_over_time_and_a_daughter_her_parent(name):
    frames = [
        disc(34, 50 - 2 * t) | disc(14, 22 - gap, 7) | disc(14, 22 + gap, 7)
        for t, gap in enumerate([0, 0, 9, 10])
    ]
    if name == "a.tif":
        tifffile.imwrite(name, grey(np.stack(frames)), imagej=True, metadata={"axes": "TYX", "finterval": 30})
    else:
        pytest.importorskip("zarr").save_array(name, grey(np.stack(frames)))
    segment(name, "m.tif", "--axes", "TYX", "--objects", "--table", "t.csv")
    assert_array_equal(tifffile.imread("m.tif")[:, 34, 47], 2)
    lineage = list(zip(*(column(name, int) for name in ("frame", "label", "parent")), strict=True))
    assert lineage[2:7] == [(1, 1, 0), (1, 2, 0), (2, 2, 0), (2, 3, 1), (2, 4, 1)]
    assert name == "a.zarr" or column("seconds")[-1] == 90
    segment(name, "m.tif", "--axes", "TYX", "--objects", "--table", "again.csv", "--resume")
    assert table("again.csv") == table()


def test_a_store_gives_the_objects_of_a_file():
    zarr = pytest.importorskip("zarr")
    zarr.create_array("a.zarr", data=grey(PAIR | LONE), chunks=(24, 32))
    (report,) = segment("a.zarr", "m.zarr", "--objects", "--table", "t.csv", "--overlay")
    segment("in/a.png", "m.png", "--objects", "--table", "file.csv")
    assert_array_equal(zarr.open("m.zarr", mode="r")["0"], load("m.png"))
    assert [row | {"file": ""} for row in table()] == [row | {"file": ""} for row in table("file.csv")]
    assert report["objects"] == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--min-size 5", "only with --objects"), ("--table t.xlsx", ".csv"), ("--table in/a.csv", "--force")],
)
def test_refusals(options, cause):
    Path("in/a.csv").touch()
    assert cause in refusal("in/a.png", "m.png", *options.split())
    assert not Path("m.png").exists()
