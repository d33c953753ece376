"""The pixels that a result measures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..backends.protocol import Array, Backend
from ..image.arrays import copy_of, exact_float, upload
from ..image.hints import Window
from ..image.inputs import Inputs, check_inputs
from ..image.layout import channels_first
from ..image.loading import load
from ..image.picture import Picture


@dataclass(frozen=True, eq=False)
class Source:
    """The part of an image that can hold objects, in the caller's own type and on the caller's device."""

    pixels: Array
    """Channels first, even if there is only one."""
    window: Window
    has_channels: bool
    missing: Array | None = None
    """Like `pixels`, if the caller's array is masked."""

    @classmethod
    def copied_from(cls, inputs: Inputs, window: Window) -> Self:
        """It stays right when the caller reuses the array, as a camera does its buffer."""

        def copy(array: Array) -> Array:
            return copy_of(channels_first(array, inputs.channel_axis)[(slice(None), *window)])

        is_masked = isinstance(inputs.original, np.ma.MaskedArray)
        missing = copy(np.ma.getmaskarray(inputs.original)) if is_masked else None
        return cls(copy(inputs.image), window, inputs.channel_axis is not None, missing)

    def on(self, backend: Backend) -> Array:
        """A float32 or float64 stack, with NaN for what is missing."""
        raw = upload(self.pixels, backend, exact_float(self.pixels.dtype))
        return raw if self.missing is None else backend.xp.where(upload(self.missing, backend), np.nan, raw)

    def picture(self, backend: Backend, spacing: tuple[float, ...]) -> Picture:
        inputs = check_inputs(self.on(backend), backend, channel_axis=0, spacing=spacing)
        return load(inputs, backend, clean=False).picture
