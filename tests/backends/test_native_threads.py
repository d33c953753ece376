"""The native backend's helper threads: how many there are, among callers, and across a fork."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import gpuseg

pytestmark = pytest.mark.usefixtures("native_backend")
counts_threads = pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")

PRELUDE = """
import os, signal, threading
import numpy as np
from gpuseg.backends import select_backend

native, values = select_backend("native"), np.ones(1 << 20, np.float32)

def work():
    assert (native.quantise(values, 0, 2, 2) == 1).all()

def threads():
    return len(os.listdir("/proc/self/task"))
"""


def printed_by(code, threads):
    """In a new process, whose pool is empty."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment, text=True).split()


@counts_threads
@pytest.mark.parametrize("threads", [1, 3])
def test_all_callers_share_the_threads_that_were_asked_for(threads):
    code = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as callers:
    everyone = threading.Barrier(4)
    list(callers.map(lambda _: everyone.wait(), range(4)))
    before = threads()
    work()
    print(threads() - before)
    list(callers.map(lambda _: work(), range(40)))
    print(threads() - before)
"""
    assert printed_by(code, threads) == [str(threads - 1)] * 2


@counts_threads
def test_child_forked_amid_kernels_gets_helpers_of_its_own():
    code = """
def keep_working():
    while not done.is_set():
        native.quantise(values, 0, 2, 2)

done = threading.Event()
threading.Thread(target=keep_working).start()
for _ in range(10):
    work()
    if (child := os.fork()) == 0:
        signal.alarm(60)  # Ends a deadlock.
        work()
        os._exit(threads())
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
done.set()
"""
    assert printed_by(code, 3) == ["3"] * 10


def test_interpreter_exits_cleanly_while_a_daemon_runs_kernels():
    code = """
def keep_working():
    while True:
        native.quantise(values, 0, 2, 2)

threading.Thread(target=keep_working, daemon=True).start()
work()
print("done")
"""
    assert printed_by(code, 3) == ["done"]


def test_other_python_threads_run_during_a_kernel():
    # With so long a switch interval, the main thread runs again only when the other gives up the GIL.
    code = """
import sys
from gpuseg.backends.native._kernels import instruction_sets
quantise, calls = instruction_sets["baseline"]["quantise"], []
arguments = values, values.astype("u1"), np.int64(values.size), np.float32(0), np.float32(1), np.int32(2)

def keep_working():
    while len(calls) < 10_000 and "seen" not in calls:
        calls.append(quantise(1, 1, arguments))

sys.setswitchinterval(1000)
threading.Thread(target=keep_working).start()
print(len(calls) < 10_000)
calls.append("seen")
"""
    assert printed_by(code, 1) == ["True"]


def test_callers_in_several_threads_get_the_results_of_single_calls(monkeypatch):
    def segment(seed):
        result = gpuseg.segment(gpuseg.datasets.noisy_object((400, 400), seed=seed)[0], backend="native")
        return result.mask, result.history

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    expected = list(map(segment, range(6)))
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    with ThreadPoolExecutor(3) as callers:
        np.testing.assert_equal(list(callers.map(segment, range(6))), expected)
