"""Telling someone at a terminal why a first call takes so long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 1.0
"""CuPy does not say whether it has kernels on disk, but it loads them all sooner than this."""


class CompileNotice:
    """Speaks at most once."""

    def __init__(self) -> None:
        self._spent = 0.0

    @contextmanager
    def if_slow(self) -> Iterator[None]:
        before, start = self._spent, time.perf_counter()
        yield
        self._spent += time.perf_counter() - start
        if before <= PATIENCE_SECONDS < self._spent and sys.stderr is not None and sys.stderr.isatty():
            print("gpuseg: compiling kernels for this GPU. Later runs reuse them.", file=sys.stderr)
