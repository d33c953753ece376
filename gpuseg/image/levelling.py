"""A gain and an offset for every row, column or slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray


class Levelling(NamedTuple):
    axis: int
    offsets: HostArray
    """``(channels, lines)``, or one row for all channels. They are taken off last."""
    gains: HostArray | None = None
    """Likewise."""

    def applied(self, backend: Backend, stack: Array, corner: Sequence[int]) -> Array:
        """To the part of the image that begins at `corner`."""

        def across(values: HostArray) -> Array:
            own = values[:, corner[self.axis] :][:, : stack.shape[1 + self.axis]]
            others = [1 + axis for axis in range(len(corner)) if axis != self.axis]
            return backend.asarray(np.expand_dims(own, others).astype(stack.dtype))

        return (stack if self.gains is None else stack * across(self.gains)) - across(self.offsets)
