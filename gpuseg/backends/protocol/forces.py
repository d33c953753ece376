"""Measuring forces."""

from collections.abc import Sequence
from typing import Protocol

from .arrays import Array, Force

MEDIAN_NORMAL_DIFFERENCE = 0.954
"""The median of ``|a - b|`` for two standard normal variables."""


class ForceOperations(Protocol):
    def moments(self, stack: Array, mask: Array | None, labels: Array) -> Array:
        """float64 ``(side, 1 + channels, 1 + channels)``: the sum of ``outer((1, *pixel), (1, *pixel))``.

        Without a mask, every pixel is inside.
        """

    def force_noise(
        self,
        force: Force,
        mask: Array,
        labels: Array,
        moments: Array,
        factors: Sequence[int],
        floor: float,
        least: float,
        stray: float,
    ) -> Array:
        """The deviation of white noise that would vary between adjacent blocks as much as `force` does.

        It is at least `least`, and `floor` times the gap between the sides' mean forces, which the
        force's `moments` give. If no entry of a `Lookup` is as large as `stray`, `least` shrinks in
        proportion. The result is float32 ``(1,)``, and positive.
        """
