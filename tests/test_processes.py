import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, wait

import numpy as np
import pytest

import gpuseg
from gpuseg import processes
from gpuseg.processes import helper_count, map_with_helpers

HOME = os.getpid()


@pytest.fixture
def patient(monkeypatch):
    """Each job that goes to a helper is waited for, so that no test depends on who is faster."""
    pool, futures = processes._pool, []

    class Patient:
        def __init__(self, *arguments):
            self.pool = pool(*arguments)

        def submit(self, *arguments):
            futures.append(self.pool.submit(*arguments))
            wait(futures[-1:])
            return futures[-1]

        cache_clear = pool.cache_clear

    monkeypatch.setattr(processes, "_pool", Patient)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(processes, "JOBS_FOR_A_HELPER", 2)
    return futures


def test_outcomes_keep_their_order_whoever_works():
    assert list(map_with_helpers(abs, range(0, -50, -1), 1)) == list(range(50))


def test_helpers_do_work(patient):
    assert HOME not in list(map_with_helpers(lambda _: os.getpid(), range(3), 1))


def test_the_work_of_a_helper_that_dies_is_done_here(patient):
    def work(job, home=HOME):
        return job if os.getpid() == home else os._exit(1)

    assert list(map_with_helpers(work, range(9), 1)) == list(range(9))
    assert HOME not in list(map_with_helpers(lambda _: os.getpid(), range(3), 1))


def test_the_first_bad_job_is_the_one_that_raises():
    with pytest.raises(ValueError, match="first"):
        list(map_with_helpers(int, ["1", "first", *"234", "second"], 1))


def test_it_works_alone_where_no_process_can_start(monkeypatch):
    def refuse(*_, **__):
        raise OSError("no shared memory")

    processes._pool.cache_clear()
    monkeypatch.setattr("loky.ProcessPoolExecutor", refuse)
    assert list(map_with_helpers(abs, [-1, -2, -3], 1)) == [1, 2, 3]


def test_who_starts_no_helper(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert (helper_count(1000), helper_count(5)) == (2, 0)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        assert child.submit(helper_count, 1000).result() == 0
    monkeypatch.setattr(sys, "executable", "viewer.exe")
    assert helper_count(1000) == 0


@pytest.mark.parametrize("kind", ["auto", "named", "fit", "masked"])
def test_a_helper_gives_the_result_of_a_single_call(patient, kind):
    images = [gpuseg.datasets.noisy_object((48, 56), noise=0.2, seed=seed)[0] for seed in range(3)]
    if kind == "masked":
        images = [np.ma.masked_array(image, np.eye(48, 56, dtype=bool)) for image in images]
    model = {"named": "chan_vese", "fit": gpuseg.fit(images[0])}.get(kind, "auto")
    results = gpuseg.segment_many(images, model, spacing=(1, 2))
    assert [future.exception() for future in patient] == [None] * 3
    for image, result in zip(images, results, strict=True):
        alone = gpuseg.segment(image, model, spacing=(1, 2))
        assert (result.model, result.confidence) == (alone.model, alone.confidence)
        np.testing.assert_array_equal(result.phi, alone.phi)
        result.mask[0, 0] = True


def test_the_callers_own_solver_stays_here(patient):
    plans = []

    class Watched(gpuseg.Convex):
        def plan(self, task):
            plans.append(task)
            return super().plan(task)

    gpuseg.segment_many([gpuseg.datasets.noisy_object((48, 56))[0]] * 3, "chan_vese", solver=Watched())
    assert len(plans) >= 3
    assert not patient


def test_a_script_with_no_guard_runs_once_and_ends_quietly(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import gpuseg\nprint(len(gpuseg.segment_many([gpuseg.datasets.noisy_object((32, 32))[0]] * 40)))"
    )
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "40\n", "")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_no_helper_outlives_an_owner_that_is_killed():
    script = (
        "import os, time; from gpuseg.processes import _pool; pool = _pool(1, os.getpid());"
        "pool.submit(int).result(); pool.submit(time.sleep, 60); time.sleep(0.2); os.kill(os.getpid(), 9)"
    )
    # The output stays open for as long as a helper has it.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30).returncode == -9
