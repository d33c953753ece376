"""Telling someone at a terminal why a first call takes so long."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 1.0
"""CuPy does not say whether it has a module on disk, but it loads one sooner than this."""


class CompileNotice:
    """Speaks at most once."""

    def __init__(self) -> None:
        self._given = False

    @contextmanager
    def if_slow(self) -> Iterator[None]:
        timer = threading.Timer(PATIENCE_SECONDS, self._give)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _give(self) -> None:
        if not self._given and sys.stderr is not None and sys.stderr.isatty():
            self._given = True
            print("gpuseg: compiling kernels for this GPU. Later runs reuse them.", file=sys.stderr)
