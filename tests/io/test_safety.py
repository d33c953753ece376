import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuseg
from tests.io.scenes import TRUTH, grey, load, save

FORMATS = ["a.png", "a.bmp", "a.jpg", "a.tif", "a.npy", "a.nii.gz"]


def write(path):
    if path.suffix == ".npy":
        np.save(path, grey())
    elif path.suffix == ".gz":
        pytest.importorskip("nibabel").Nifti1Image(grey(), np.eye(4)).to_filename(path)
    else:
        save(path, grey())
    return path


@pytest.mark.parametrize("name", FORMATS)
def test_the_limit_on_pixels_is_exact(tmp_path, name):
    path = write(tmp_path / name)
    assert gpuseg.io.read(path, max_pixels=3072).shape == (48, 64)
    with pytest.raises(ValueError, match="declares 3,072 pixels"):
        gpuseg.io.read(path, max_pixels=3071)


def test_a_huge_header_is_refused_by_default_before_decoding(tmp_path):
    bitmap = bytearray(write(tmp_path / "a.bmp").read_bytes())
    bitmap[18:26] = (60_000).to_bytes(4, "little") * 2
    (tmp_path / "a.bmp").write_bytes(bitmap)
    with pytest.raises(ValueError, match="declares 3,600,000,000 pixels"):
        gpuseg.io.read(tmp_path / "a.bmp")


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("share", [0, 0.7])
def test_a_file_that_was_cut_short_is_named(tmp_path, name, share):
    whole = write(tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(ValueError, match=f"{name}: "):
        gpuseg.io.read(tmp_path / name)


def test_a_file_is_replaced_only_on_request(tmp_path):
    path = save(tmp_path / "m.png", grey())
    permissions = path.stat().st_mode
    with pytest.raises(FileExistsError):
        gpuseg.io.write_mask(path, TRUTH)
    assert_array_equal(load(path), grey())
    gpuseg.io.write_mask(path, TRUTH, overwrite=True)
    assert_array_equal(load(path), TRUTH * 255)
    assert path.stat().st_mode == permissions


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_the_disk(path, mask):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    path = write(tmp_path / "m.npy")
    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        gpuseg.io.write_mask(path, TRUTH, overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    assert_array_equal(np.load(path), grey())


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nibabel", None)
    monkeypatch.delitem(sys.modules, "gpuseg.io.nifti", raising=False)
    with pytest.raises(ImportError, match=r"gpuseg\[medical\]"):
        gpuseg.io.write_mask(tmp_path / "m.nii", TRUTH)


def test_io_and_plot_load_no_extra():
    code = "import sys, gpuseg; gpuseg.io.read, gpuseg.plot.outline; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "gpuseg.plot" in loaded.split()
    assert not {"matplotlib", "nibabel", "pydicom", "cupy", "dask"} & set(loaded.split())
