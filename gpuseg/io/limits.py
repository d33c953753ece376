"""Refusing a file that would fill the memory, by its header alone."""

import math
from collections.abc import Iterable

MAX_PIXELS = 2_000_000_000
"""The most pixels that a file may declare by default, counting each channel and frame."""


def check_size(shape: Iterable[int], max_pixels: int) -> None:
    count = math.prod(map(int, shape))
    if count > max_pixels:
        raise ValueError(
            f"its header declares {count:,} pixels, over the limit of {max_pixels:,}; "
            "if that is right, raise --max-pixels"
        )
