from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from tests.io.scenes import TRUTH, VOLUME, grey, load, refusal, segment

zarr = pytest.importorskip("zarr")
distributed = pytest.importorskip("distributed")


@pytest.fixture(autouse=True)
def stores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zarr.create_array("in.zarr", data=grey(VOLUME), chunks=(12, 24, 32))
    zarr.create_array("roi.zarr", data=np.indices(VOLUME.shape)[2] < 40)


def written():
    return zarr.open("out.zarr", mode="r")["0"][:]


def test_a_store_gives_a_label_image_that_only_force_replaces():
    (report,) = segment("in.zarr", "out.zarr")
    assert (report["output"], report["model"]) == ("out.zarr", "chan_vese")
    assert "--force" in refusal("in.zarr", "out.zarr", "--roi", "roi.zarr")
    assert_array_equal(written(), VOLUME)
    segment("in.zarr", "out.zarr", "--roi", "roi.zarr", "--force")
    assert_array_equal(written(), VOLUME & (np.arange(64) < 40))


def test_a_scheduler_gets_the_work():
    options = {"processes": False, "protocol": "inproc", "dashboard_address": None, "n_workers": 1}
    with distributed.LocalCluster(**options) as cluster:
        segment("in.zarr", "out.zarr", "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 0
    assert_array_equal(written(), VOLUME)


def five_axes(version):
    """One frame, two channels, one slice and two levels."""
    pixels = grey(np.stack([TRUTH[::-1], TRUTH]))[None, :, None]
    group = zarr.create_group("five.zarr", zarr_format=2 if version == "0.4" else 3)
    axes = [{"name": "t", "type": "time"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    levels = []
    for step in 1, 2:
        names = {} if version == "0.4" else {"dimension_names": list("tczyx")}
        group.create_array(f"s{step}", data=pixels[..., ::step, ::step], **names)
        scale = {"type": "scale", "scale": [1, 1, 3, step / 2, step / 2]}
        levels.append({"path": f"s{step}", "coordinateTransformations": [scale]})
    window = {"start": 0, "end": 255, "min": 0, "max": 255}
    omero = {"channels": [{"label": name, "color": "FFFFFF", "window": window} for name in ("GFP", "DAPI")]}
    if version == "0.4":
        group.attrs.update(multiscales=[{"axes": axes, "datasets": levels, "version": version}], omero=omero)
    else:
        multiscales = [{"axes": axes, "datasets": levels}]
        group.attrs["ome"] = {"version": version, "multiscales": multiscales, "omero": omero}
    return "five.zarr"


def scale_of(path):
    level = zarr.open(path, mode="r").attrs["ome"]["multiscales"][0]["datasets"][0]
    return level["coordinateTransformations"][0]["scale"]


@pytest.mark.parametrize("version", ["0.4", "0.5"])
def test_a_mask_joins_its_images_labels_and_changes_nothing_else(version):
    models = pytest.importorskip(f"ome_zarr_models.v{version.replace('.', '')}")
    source = five_axes(version)
    before = {path: path.read_bytes() for path in Path(source).rglob("*") if path.is_file()}
    segment(source, "five.zarr/labels/nuclei", "--channel", "DAPI", "--overlay")
    segment(source, "five.zarr/labels", "--channel", 0, "--roi", "five.zarr/labels/nuclei")
    assert all(path.read_bytes() == content for path, content in before.items())
    assert Path("five_labels_nuclei.overlay.png").exists()

    group = zarr.open_group(source, mode="r")
    assert models.Image.from_zarr(group).labels is not None
    assert dict(group["labels"].attrs).get("ome", group["labels"].attrs)["labels"] == ["nuclei", "mask"]
    models.ImageLabel.from_zarr(group["labels/nuclei"])
    assert_array_equal(group["labels/nuclei/0"], TRUTH[None, None, None])
    assert_array_equal(group["labels/nuclei/1"], TRUTH[None, None, None, ::2, ::2])


@pytest.mark.parametrize("box", ["4,12,35,51", "0,4,12,1,35,51"])
def test_one_slice_takes_either_box_and_then_its_own_mask_as_a_hint(box):
    (report,) = segment(five_axes("0.5"), "out.zarr", "--channel", 1, "--box", box)
    assert (report["area"], report["unit"]) == (TRUTH.sum() / 4, "um")
    segment("five.zarr", "again.tif", "--channel", 1, "--init", "out.zarr")
    assert_array_equal(written(), TRUTH[None, None])
    assert_array_equal(load("again.tif"), TRUTH * 255)


def test_the_mask_keeps_the_scale_of_its_level_whatever_the_spacing():
    segment(f"{five_axes('0.4')}/s2", "masks/", "--channel", 1, "--spacing", 7, 7)
    assert scale_of("masks/five_s2.zarr") == [1, 3, 1, 1]


def test_seeds_of_0_and_255_mark_the_object():
    zarr.create_array("seeds.zarr", data=np.uint8(255) * (VOLUME & (np.arange(64) < 20)))
    segment("in.zarr", "out.zarr", "--seeds", "seeds.zarr", "--window", 60, 190)
    assert_array_equal(written(), VOLUME)


def test_a_file_gives_a_store_with_its_calibration():
    metadata = {"axes": "ZYX", "spacing": 3, "unit": "um"}
    tifffile.imwrite("a.tif", grey(VOLUME), imagej=True, resolution=(4, 2), metadata=metadata)
    segment("a.tif", "out.zarr")
    assert_array_equal(written(), VOLUME)
    assert scale_of("out.zarr") == [3, 0.5, 0.25]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in.zarr in.zarr --force", "overwrite the input"),
        ("in.zarr in.zarr/labels/m", "overwrite the input"),
        ("five.zarr/s1 five.zarr/s2 --force", "own arrays"),
        ("five.zarr/s1 five.zarr/s2/m", "own arrays"),
        ("in.zarr roi.zarr --roi roi.zarr --force", "overwrite the input"),
        ("in.zarr five.zarr/labels/m", "fits no level"),
        ("absent.zarr out.zarr", "absent.zarr"),
    ],
)
def test_refusals(words, cause):
    five_axes("0.5")
    assert cause in refusal(*words.split())
