import subprocess
import sys

import numpy as np

import gpuseg
from tests.io.scenes import load, run


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "gpuseg", "segment", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Usage: gpuseg segment" in done.stdout
    assert "click" in loaded
    assert not loaded & {"scipy", "skimage", "PIL", "tifffile", "imagecodecs", "tqdm", "cupy", "dask", "zarr"}


def test_info_says_why_a_backend_does_not_work(monkeypatch):
    faults = {"abacus": "no beads\nwere found", "numpy": None}
    monkeypatch.setattr(sys.modules["gpuseg.cli.info"], "backend_faults", lambda: faults)
    lines = [" ".join(line.split()) for line in run("info").stdout.splitlines()]
    assert {"abacus unavailable: no beads were found", "numpy works", "TIFF works"} <= set(lines)


def test_the_demo_finds_the_invisible_object_without_matplotlib(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = run("demo", "--backend", "numpy")
    assert done.stdout.count(" s on numpy") == 2

    found = load("demo/gpuseg-invisible_object.png")[::2, -512::2]
    tinted = found[..., 0] != found[..., 1]
    assert np.mean(tinted == gpuseg.datasets.silhouette()) > 0.97
    assert np.ptp(load("demo/gpuseg-coins.png"), axis=-1).any()
