import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.io.scenes import VOLUME, grey, refusal, segment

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


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in.zarr out.tif", "must be .zarr"),
        ("in.zarr out.zarr --overlay", "do not apply"),
        ("in.zarr in.zarr --force", "overwrite the input"),
        ("in.zarr roi.zarr --roi roi.zarr --force", "overwrite a hint"),
        ("absent.zarr out.zarr", "absent.zarr"),
    ],
)
def test_refusals(words, cause):
    assert cause in refusal(*words.split())
