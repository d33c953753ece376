"""The one way to run a kernel on the CPU."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ...threads import thread_count
from ..compiled.signatures import Signature
from ..compiled.sources import Module

CompiledKernel = Callable[[int, int, tuple[Any, ...]], None]

WORK_IN_A_BLOCK = 4096
"""A block does what so many of a GPU's threads would."""
MAX_BLOCKS = 256


def block_count(threads: int) -> int:
    """It depends on the work alone, so sums are added in one order however many threads there are."""
    return min(-(-threads // WORK_IN_A_BLOCK), MAX_BLOCKS)


class Launcher:
    """Checks a kernel's arguments, and runs it without the GIL."""

    def __init__(self, compiled: Mapping[str, CompiledKernel], modules: Iterable[Module]) -> None:
        self._compiled = compiled
        self._signatures = {
            kernel.name: Signature(kernel, np.ndarray, None)
            for module in modules
            for kernel in module.kernels
        }

    def __call__(self, name: str, *arguments: Any, threads: int) -> None:
        if threads < 1:
            raise ValueError(f"Cannot launch {name} with {threads} threads")
        instantiation, values = self._signatures[name].bind(arguments)
        self._compiled[instantiation](block_count(threads), thread_count(), values)
