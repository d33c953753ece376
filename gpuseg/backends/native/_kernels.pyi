from collections.abc import Callable
from typing import Any

source_digest: str
"""Of the sources that the module was built from."""

instruction_sets: dict[str, dict[str, Callable[[int, int, tuple[Any, ...]], None]]]
"""For each set that this processor has, best first, the kernels by their C++ names.

A kernel takes the number of blocks, the most threads that may run them, and its arguments.
"""
