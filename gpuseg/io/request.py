"""What a reader is asked for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

MAX_PIXELS = 2_000_000_000
"""The most pixels that a file may declare by default, counting each channel and frame."""


@dataclass(frozen=True)
class Request:
    max_pixels: int = MAX_PIXELS
    position: int | str | None = None
    """Which of a file's several images, by its index or its name."""
    is_hint: bool = False
    """Whether the values are labels or paint, rather than measurements."""

    def check_size(self, shape: Iterable[int]) -> None:
        """Refuse a file that would fill the memory, by its header alone."""
        count = math.prod(map(int, shape))
        if count > self.max_pixels:
            raise ValueError(
                f"its header declares {count:,} pixels, over the limit of {self.max_pixels:,}; "
                "if that is right, raise --max-pixels"
            )
