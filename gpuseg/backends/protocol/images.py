"""Scaling and filtering images."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array, HostArray


class Ranges(NamedTuple):
    """Maps each channel's ``low..high`` to 0..1, and clips. Ignored pixels, and ``low == high``, give 0."""

    low: HostArray
    high: HostArray
    labels: Array


class ImageOperations(Protocol):
    def ignore_non_finite(self, raw: Array, labels: Array) -> Array:
        """Label as ignored, in place, each pixel of a float32 or float64 stack that is not wholly finite.

        Returns float64 ``(1,)``: how many pixels are not ignored.
        """

    def gather(self, raw: Array, labels: Array, positions: Array) -> Array:
        """float64 ``(1 + ndim, channels, n)``: the pixels at flat `positions`, then their next neighbours.

        `raw` is a float32 or float64 stack. Pixels that are ignored or beyond the border are NaN.
        """

    def supported_extremes(self, raw: Array, labels: Array) -> Array:
        """Each channel's least and greatest value that two face neighbours also reach.

        `raw` is a float32 or float64 stack. The result is float64 ``(channels, 2)``, and
        ``(inf, -inf)`` if no pixel has two neighbours.
        """

    def mix(self, stack: Array, matrix: HostArray, offset: HostArray, ranges: Ranges | None = None) -> Array:
        """``matrix @ pixel + offset`` for each pixel. With `ranges`, the stack may be float64."""

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        """Correlate with an odd number of taps along a spatial axis, mirroring at the border."""

    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        """Repeated means over a box of side ``2 radius + 1``, with zeros beyond the border."""
