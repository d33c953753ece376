"""Zarr and OME-Zarr in, an OME-Zarr label image out."""

import subprocess
import sys

import numpy as np
import pytest

import gpuseg

zarr = pytest.importorskip("zarr")
dask = pytest.importorskip("dask")

from gpuseg.chunked import segment_zarr, solving  # noqa: E402

IMAGE, TRUTH = gpuseg.datasets.noisy_object((160, 200))
TYPES = {"t": "time", "c": "channel"}


def write_ome(path, pixels, names, scale, version="0.5", row_unit="micrometer", **shared):
    axes = [{"name": name, "type": TYPES.get(name, "space")} for name in names]
    axes[-2]["unit"], axes[-1]["unit"] = row_unit, "micrometer"
    level = {"path": "s0", "coordinateTransformations": [{"type": "scale", "scale": scale}]}
    multiscales = [{"axes": axes, "datasets": [level], **shared}]
    group = zarr.create_group(path, zarr_format=3 if version == "0.5" else 2)
    group.create_array("s0", data=pixels, chunks=(*[1] * (pixels.ndim - 2), 64, 64))
    ome = {"version": version, "multiscales": multiscales}
    group.attrs.update({"ome": ome} if version == "0.5" else {"multiscales": multiscales})
    return path


def read_labels(path):
    group = zarr.open_group(path, mode="r")
    (multiscale,) = group.attrs["ome"]["multiscales"]
    (level,) = multiscale["datasets"]
    names = "".join(axis["name"] for axis in multiscale["axes"])
    return group[level["path"]][:], names, level["coordinateTransformations"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def source(tmp_path):
    zarr.create_array(tmp_path / "in.zarr", data=IMAGE, chunks=(64, 64))
    return tmp_path / "in.zarr"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out.zarr"


def test_a_plain_import_reaches_it():
    code = "import gpuseg; print(gpuseg.chunked.segment_zarr.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "segment_zarr"


def test_a_plain_array_becomes_a_label_image(source, target, capsys):
    result = segment_zarr(source, target, progress=True)
    labels, names, _ = read_labels(target)
    assert (labels.dtype, names) == (np.uint8, "yx")
    assert (labels == TRUTH).mean() > 0.99
    np.testing.assert_array_equal(result.mask.compute(), labels == 1)
    assert sorted(target.parent.iterdir()) == [source, target]
    printed = capsys.readouterr()
    assert "segmenting" in printed.err
    assert not printed.out


def test_the_label_image_is_valid_ome_zarr(tmp_path, target):
    models = pytest.importorskip("ome_zarr_models.v05")
    segment_zarr(write_ome(tmp_path / "in.zarr", IMAGE[None, None], "tcyx", [1, 1, 0.5, 0.5]), target)
    label = models.ImageLabel.from_zarr(zarr.open_group(target, mode="r"))
    assert label.ome_attributes.image_label.colors[0].label_value == 1
    assert label.ome_attributes.multiscales[0].axes[-1].unit == "micrometer"


@pytest.mark.parametrize("version", ["0.4", "0.5"])
def test_axes_and_scale_come_from_the_metadata(tmp_path, target, version):
    pixels = np.stack([np.zeros_like(IMAGE), IMAGE])[:, None]
    shared = [{"type": "scale", "scale": [1, 1, 2, 2]}, {"type": "translation", "translation": [0, 0, 7, 0]}]
    source = write_ome(
        tmp_path / "in.zarr", pixels, "czyx", [1, 3, 0.25, 0.5], version, coordinateTransformations=shared
    )
    result = segment_zarr(source, target)
    labels, names, (scale, translation) = read_labels(target)
    assert (names, scale["scale"], translation["translation"]) == ("zyx", [3, 0.5, 1], [0, 7, 0])
    assert result.spacing == (3, 0.5, 1)
    assert (labels[0] == TRUTH).mean() > 0.99


def test_axes_in_different_units_are_brought_to_one(tmp_path, target):
    source = write_ome(tmp_path / "in.zarr", IMAGE, "yx", [500, 0.5], row_unit="nanometer")
    assert segment_zarr(source, target).spacing == (0.5, 0.5)


def test_spacing_steers_the_work_but_the_mask_keeps_the_images_scale(tmp_path, target):
    result = segment_zarr(write_ome(tmp_path / "in.zarr", IMAGE, "yx", [5, 4]), target, spacing=(3, 2))
    assert (result.spacing, read_labels(target)[2][0]["scale"]) == ((3, 2), [5, 4])


def test_one_slice_of_a_named_level_takes_a_pictures_hints_and_goes_into_labels(tmp_path):
    source = write_ome(tmp_path / "in.zarr", IMAGE[None, None, None], "tczyx", [1, 1, 3, 0.5, 0.5])
    left = np.indices(TRUTH.shape)[1] < 120
    result = segment_zarr(source / "s0", source / "labels" / "m", box=(0, 0, 150, 200), roi=left)
    labels, names, (scale, _) = read_labels(source / "labels" / "m")
    assert (names, scale["scale"], result.mask.shape) == ("tczyx", [1, 1, 3, 0.5, 0.5], (1, 1, 160, 200))
    assert (labels == TRUTH & left).mean() > 0.99


def test_time_goes_frame_by_frame(tmp_path, target):
    frames = np.stack([np.zeros_like(IMAGE), IMAGE, 100 - 5 * IMAGE[::-1]])
    result = segment_zarr(write_ome(tmp_path / "in.zarr", frames, "tyx", [60, 1, 1]), target)
    labels, names, _ = read_labels(target)
    assert names == "tyx"
    assert not labels[0].any()
    assert (labels[1:] == [TRUTH, TRUTH[::-1]]).mean() > 0.99
    assert isinstance(result.model, gpuseg.Fit)


def test_an_output_is_replaced_only_on_request(source, target):
    zarr.create_array(target, data=np.arange(3))
    before = contents(target)
    with pytest.raises(FileExistsError, match="overwrite"):
        segment_zarr(source, target)
    assert contents(target) == before
    segment_zarr(source, target, overwrite=True)
    assert read_labels(target)[0].shape == IMAGE.shape


def test_a_folder_of_other_files_is_never_replaced(source, target):
    target.mkdir()
    (target / "notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="not a Zarr store"):
        segment_zarr(source, target, overwrite=True)
    assert (target / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("relative", ["in.zarr", "in.zarr/c", ".", "link.zarr"])
def test_the_input_is_never_overwritten(source, tmp_path, relative):
    (tmp_path / "link.zarr").symlink_to(source)
    before = contents(source)
    with pytest.raises(ValueError, match="would overwrite the input"):
        segment_zarr(source, tmp_path / relative, overwrite=True)
    assert contents(source) == before


@pytest.mark.parametrize("had_output", [False, True])
def test_an_interrupted_run_leaves_things_as_they_were(source, target, monkeypatch, had_output):
    if had_output:
        zarr.create_array(target, data=np.arange(3))
    before, solve, calls = contents(target.parent), solving.find_answer, []

    def interrupted(*arguments):
        calls.append(target.exists())
        if len(calls) == 3:
            raise KeyboardInterrupt
        return solve(*arguments)

    monkeypatch.setattr(solving, "find_answer", interrupted)
    with pytest.raises(KeyboardInterrupt), dask.config.set(scheduler="synchronous"):
        segment_zarr(source, target, overwrite=True)
    assert calls == [had_output] * 3
    assert contents(target.parent) == before


def test_unreadable_sources_are_refused_in_one_line(tmp_path, target):
    zarr.create_group(tmp_path / "plate.zarr").create_group("A1")
    zarr.create_group(tmp_path / "broken.zarr", attributes={"multiscales": [{"datasets": [{"path": "0"}]}]})
    zarr.create_array(tmp_path / "line.zarr", data=np.arange(9))
    zarr.create_array(tmp_path / "five.zarr", data=np.zeros((9, 9, 5)))
    for name, error, message in [
        ("missing.zarr", FileNotFoundError, "does not exist"),
        ("plate.zarr", ValueError, r"members \(A1\)"),
        ("broken.zarr", ValueError, "broken OME-Zarr metadata"),
        ("five.zarr", ValueError, "channels or columns"),
        ("line.zarr", ValueError, "2 or 3 spatial dimensions"),
        ("", ValueError, "not a Zarr array"),
    ]:
        with pytest.raises(error, match=message) as caught:
            segment_zarr(tmp_path / name, target)
        assert "\n" not in str(caught.value)
    assert not target.exists()
