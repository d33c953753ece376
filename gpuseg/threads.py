"""How many CPU threads to use, and sharing work out among them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

BYTES_FOR_A_THREAD = 1 << 22
"""Copying them takes several times as long as starting it."""
MOST_COPYING = 8
"""So many use up the memory's bandwidth."""


def thread_count() -> int:
    """``OMP_NUM_THREADS`` if it is set, and else the cores that this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def copying_threads(nbytes: int) -> int:
    return (
        1
        if nbytes < 2 * BYTES_FOR_A_THREAD
        else min(nbytes // BYTES_FOR_A_THREAD, MOST_COPYING, thread_count())
    )


def side_by_side(work: Callable[[Iterator[T]], None], items: Iterable[T], threads: int) -> None:
    """Call `work` in so many threads, this one among them, with one iterator that they all draw from."""
    waiting = iter(list(items))
    errors: list[Exception] = []

    def help_out() -> None:
        try:
            work(waiting)
        except Exception as error:
            errors.append(error)

    # An executor would refuse a caller that has outlived the main thread.
    helpers = [threading.Thread(target=help_out) for _ in range(threads - 1)]
    for helper in helpers:
        helper.start()
    try:
        work(waiting)
    finally:
        for helper in helpers:
            helper.join()
    if errors:
        raise errors[0]
