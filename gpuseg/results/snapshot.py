"""The image as a result remembers it."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array
from ..image.arrays import exact_float
from ..image.hints import Window
from ..image.inputs import Inputs
from ..image.loading import channels_first


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The part of an image in which the object may lie."""

    stack: Array
    """Channels first, in the image's own dtype and where the caller had it. A masked pixel is NaN."""
    window: Window
    """Its place in the image."""
    has_channels: bool


def take_snapshot(inputs: Inputs, window: Window) -> Snapshot:
    """A copy, since the caller may fill the same array with the next frame before reading the result."""
    part = (slice(None), *window)
    stack = channels_first(inputs.image, inputs.channel_axis)[part]
    if isinstance(inputs.original, np.ma.MaskedArray):
        masked = channels_first(np.ma.getmaskarray(inputs.original), inputs.channel_axis)[part]
        stack = np.where(masked, exact_float(stack.dtype)("nan"), stack)
    return Snapshot(stack.copy(order="K"), window, inputs.channel_axis is not None)
