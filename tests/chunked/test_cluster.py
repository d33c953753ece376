"""Two worker processes on loopback."""

import os

import numpy as np
import pytest

import gpuseg
from tests.chunked.scenes import by_blocks

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")
zarr = pytest.importorskip("zarr")

from gpuseg.chunked import segment_zarr  # noqa: E402

IMAGE, _ = gpuseg.datasets.noisy_object((256, 640))


@pytest.fixture(scope="module")
def expected():
    return by_blocks(IMAGE)


@pytest.fixture(scope="module")
def cluster(expected):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        yield client


def test_persisted_chunks_give_the_mask_of_local_threads(client, expected):
    mask = gpuseg.segment(da.from_array(IMAGE, 128).persist()).mask
    np.testing.assert_array_equal(mask.compute(), expected)


def test_each_worker_picks_its_own_backend(client):
    mask = gpuseg.segment(da.from_array(IMAGE, 128), gpuseg.fit(IMAGE)).mask
    client.run(lambda: os.environ.update(GPUSEG_BACKEND="of this worker"))
    try:
        with pytest.raises(ValueError, match="of this worker"):
            mask.compute()
    finally:
        client.run(lambda: os.environ.pop("GPUSEG_BACKEND"))


def test_zarr_to_zarr_on_a_scheduler(cluster, expected, tmp_path, capsys):
    zarr.create_array(tmp_path / "in.zarr", data=IMAGE, chunks=(128, 128))
    before = cluster.scheduler.n_tasks
    result = segment_zarr(
        tmp_path / "in.zarr", tmp_path / "out.zarr", scheduler=cluster.scheduler_address, progress=True
    )
    assert cluster.scheduler.n_tasks > before
    assert "10/10" in capsys.readouterr().err
    np.testing.assert_array_equal(result.mask.compute(), expected)


def test_losing_a_worker_mid_run_changes_nothing(client, expected, tmp_path):
    armed, victim = tmp_path / "armed", tmp_path / "victim"

    def read(block, block_id=None):
        if block_id == (1, 3) and armed.exists() and not victim.exists():
            victim.write_text(str(os.getpid()))
            os._exit(1)
        return block

    workers = set(client.run(os.getpid).values())
    mask = gpuseg.segment(da.from_array(IMAGE, 128).map_blocks(read, meta=IMAGE)).mask
    armed.touch()
    np.testing.assert_array_equal(mask.compute(), expected)
    assert int(victim.read_text()) in workers
