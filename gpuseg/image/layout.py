"""Telling an array's channels from its spatial axes."""

from numbers import Integral
from typing import Literal, TypeAlias

from ..backends.protocol import Array

ChannelAxis: TypeAlias = int | Literal["auto"] | None

MOST_CHANNELS_GUESSED = 4


def find_channel_axis(shape: tuple[int, ...], channel_axis: ChannelAxis) -> int | None:
    """Resolve `channel_axis`, and check that two or three spatial axes remain."""
    if 0 in shape:
        raise ValueError(f"image is empty: its shape is {shape}")
    if isinstance(channel_axis, str) and channel_axis == "auto":
        axis = _guess(shape)
    elif channel_axis is None:
        axis = None
    elif not isinstance(channel_axis, Integral) or isinstance(channel_axis, bool):
        raise TypeError(f"channel_axis must be an integer, None or 'auto', not {channel_axis!r}")
    elif -len(shape) <= int(channel_axis) < len(shape):
        axis = int(channel_axis) % len(shape)
    else:
        raise ValueError(f"channel_axis is {channel_axis}, but an image of shape {shape} has no such axis")

    spatial = len(spatial_shape(shape, axis))
    if spatial not in (2, 3):
        advice = "; name its channels with channel_axis, or give a stack of images to segment_many"
        raise ValueError(
            f"image must have 2 or 3 spatial dimensions, but its shape {shape} has {spatial}"
            + (advice if spatial > 3 else "")
        )
    return axis


def spatial_shape(shape: tuple[int, ...], channel_axis: int | None) -> tuple[int, ...]:
    return tuple(size for axis, size in enumerate(shape) if axis != channel_axis)


def channels_first(pixels: Array, axis: int | None) -> Array:
    """A view with channels first, even if there is only one."""
    if axis is None:
        return pixels[None]
    return pixels.transpose(axis, *(other for other in range(pixels.ndim) if other != axis))


def _guess(shape: tuple[int, ...]) -> int | None:
    if len(shape) < 3:
        return None
    if shape[-1] <= MOST_CHANNELS_GUESSED:
        return len(shape) - 1
    if shape[0] <= MOST_CHANNELS_GUESSED:
        raise ValueError(
            f"the first axis of an image of shape {shape} could be channels or slices: "
            "pass channel_axis=0 for channels, or channel_axis=None for a volume"
        )
    return None


def stack_axis(shape: tuple[int, ...]) -> int:
    """The one along which a volume's slices follow each other: the first, unless the last is far shorter."""
    return 2 if 2 * shape[2] <= min(shape[:2]) else 0


def plane_axes(shape: tuple[int, ...]) -> tuple[int, int]:
    """Those of an image, or of a volume's slices."""
    return (1, 2) if len(shape) == 3 and stack_axis(shape) == 0 else (0, 1)
