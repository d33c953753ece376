"""Sharing out work whose time is Python's, which threads cannot share."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from .threads import thread_count

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

JOBS_FOR_A_HELPER = 32
"""So many small images take about as long as a helper takes to start."""
MOST_HELPERS = 7
"""Each holds its own copy of the libraries."""
QUEUED = 3
"""Jobs for each helper: enough that it stays busy while this process does one of its own."""
IDLE_SECONDS = 10


def helper_count(jobs: int) -> int:
    # A child process has siblings on the other cores. An application that embeds Python would start itself.
    if multiprocessing.parent_process() or not Path(sys.executable or "").name.lower().startswith("python"):
        return 0
    return min(jobs // JOBS_FOR_A_HELPER, thread_count() - 1, MOST_HELPERS)


def map_with_helpers(work: Callable[[Job], Outcome], jobs: Sequence[Job], helpers: int) -> Iterator[Outcome]:
    """``map(work, jobs)``, in this process and in so many others.

    It never waits for a helper. A job that one has failed at, or has not finished in time, is done here.
    """
    waiting = deque(jobs)
    begun: deque[tuple[Job, Future[Outcome]]] = deque()
    away: list[Future[Outcome]] = []
    while waiting or begun:
        away = [future for future in away if not future.done()]
        while waiting and len(away) < QUEUED * helpers:
            try:
                away.append(_pool(helpers, os.getpid()).submit(work, waiting[0]))
            except (OSError, RuntimeError):
                _pool.cache_clear()
                helpers = 0
            else:
                begun.append((waiting.popleft(), away[-1]))
        if waiting and not (begun and begun[0][1].done()):
            begun.append((waiting[0], _attempt(work, waiting.popleft())))
        else:
            job, future = begun.popleft()
            yield future.result() if future.done() and not future.exception() else work(job)


def _attempt(work: Callable[[Job], Outcome], job: Job) -> Future[Outcome]:
    """An error is kept until its turn, so that the first bad job is always the one that is blamed."""
    future: Future[Outcome] = Future()
    try:
        future.set_result(work(job))
    except Exception as error:
        future.set_exception(error)
    return future


@lru_cache(maxsize=1)
def _pool(helpers: int, owner: int) -> Executor:
    """`owner` keeps a forked process from using its parent's."""
    # Unlike the standard library's, these processes do not run the caller's script again.
    from loky import ProcessPoolExecutor

    pool: Executor = ProcessPoolExecutor(
        helpers,
        timeout=IDLE_SECONDS,
        initializer=_serve,
        initargs=(owner,),
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    return pool


# A pool that lasts until the modules are torn down complains as it goes.
atexit.register(_pool.cache_clear)


def _serve(owner: int) -> None:
    """Leave an interrupt to the owner, and go when it does: a result that nobody reads blocks for ever."""

    def watch() -> None:
        while os.getppid() == owner:
            time.sleep(1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
