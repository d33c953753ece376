"""Carrying an operation's arguments to a backend, and its result back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..backends import select_backend
from ..backends.protocol import Array, Backend
from ..image.arrays import readable, returner, upload
from ..image.hints import check_layer, check_mask
from ..image.layout import ChannelAxis, find_channel_axis, spatial_shape


class Operands:
    """The arrays of one call. The first decides what kind of array comes back."""

    def __init__(self, first: Any, backend: Backend) -> None:
        self.backend = backend
        self.give_back = returner(first, backend)
        self.shape: tuple[int, ...] = ()

    def values(self, name: str, values: Any, dtype: Any = "float32") -> Array:
        """An array of any shape."""
        return upload(readable(values, name, self.backend), self.backend, dtype)

    def field(self, name: str, values: Any, dtype: Any = "float32") -> Array:
        """A 2D or 3D array without channels, which sets the spatial shape."""
        array = readable(values, name, self.backend)
        if array.ndim not in (2, 3) or not array.size:
            raise ValueError(
                f"{name} must have 2 or 3 dimensions and not be empty, but its shape is {array.shape}"
            )
        self.shape = array.shape
        return upload(array, self.backend, dtype)

    def stack(self, image: Any, channel_axis: ChannelAxis) -> Array:
        """An image in float64 with its channels first, which sets the spatial shape."""
        array = readable(image, "image", self.backend)
        axis = find_channel_axis(array.shape, channel_axis)
        self.shape = spatial_shape(array.shape, axis)
        pixels = upload(array, self.backend, "float64")
        return self.backend.xp.ascontiguousarray(
            pixels[None] if axis is None else self.backend.xp.moveaxis(pixels, axis, 0)
        )

    def layer(self, name: str, values: Any) -> Array:
        return upload(check_layer(name, values, self.shape, self.backend), self.backend, "float32")

    def mask(self, mask: Any) -> Array:
        return upload(check_mask("mask", mask, self.shape, self.backend), self.backend, bool)

    def free_labels(self) -> Array:
        return self.backend.xp.zeros(self.shape, "uint8")


@contextmanager
def operands(first: Any, backend: str | Backend) -> Iterator[Operands]:
    chosen = select_backend(backend)
    with chosen.device_of(first):
        yield Operands(first, chosen)
