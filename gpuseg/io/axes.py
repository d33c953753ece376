"""Naming the axes of a file's array, and putting them in order."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ..backends.protocol import HostArray
from ..image.layout import MOST_CHANNELS_GUESSED, ChannelAxis
from .image import Geometry, Image

UNKNOWN = "?"
MOST_UNNAMED_CHANNELS = 2 * MOST_CHANNELS_GUESSED
"""An axis that is longer, and that the file does not name, is not taken for channels."""
RGB = ("red", "green", "blue")


@dataclass(frozen=True, eq=False)
class Stored:
    """A file's array as it was decoded."""

    pixels: Any
    """Masked where the file declares that data are missing."""
    geometry: Geometry
    """Its `axes` name every axis of `pixels`: T, Z, Y, X, C for channels, or `UNKNOWN`."""
    _: KW_ONLY
    alpha: int | None = None
    """The axis whose last channel is opacity."""
    lossy: bool = False
    indices: HostArray | None = None
    """For a hint with a palette, each pixel's place in it."""
    channel_names: tuple[str, ...] = ()
    white: float | None = None
    """As in `Image`."""
    note: str | None = None
    """What gpuseg recorded in a mask of its own."""


def arrange(stored: Stored, axes: str | None = None, channel_axis: ChannelAxis = "auto") -> Image:
    """Put time first and channels last, and mask what is transparent."""
    pixels = stored.pixels
    if pixels.dtype.kind not in "buif":
        raise ValueError(f"it holds values of type {pixels.dtype}, not real numbers")
    if axes is not None:
        names = _checked(axes.upper(), pixels.shape)
    elif channel_axis != "auto":
        names = _with_channels_at(channel_axis, stored.geometry.axes, pixels.shape)
    else:
        names = _completed(stored.geometry.axes, pixels.shape)
    if axes is None and stored.alpha is not None and names[stored.alpha] == "C":
        pixels = _without_alpha(pixels, stored.alpha)

    kept = [index for index, name in enumerate(names) if name in "XY" or pixels.shape[index] > 1]
    pixels, names = pixels.reshape([pixels.shape[i] for i in kept]), "".join(names[i] for i in kept)
    order = "TXYZC" if names.index("X") < names.index("Y") else "TZYXC"
    pixels = pixels.transpose(sorted(range(len(names)), key=lambda index: order.index(names[index])))
    pixels = _merged_channels(pixels, names.count("C"))
    geometry = replace(stored.geometry, axes="".join(name for name in order[:-1] if name in names))
    count = pixels.shape[-1] if "C" in names else 1
    channel_names = stored.channel_names if len(stored.channel_names) == count else ()
    return Image(pixels, geometry, channel_names, stored.white)


def transposed(array: HostArray, axes: str, order: str) -> tuple[HostArray, str]:
    """Put the named axes of an array in `order`, and name them again. Any further axes stay last."""
    wanted = "".join(name for name in order if name in axes)
    return array.transpose(*map(axes.index, wanted), *range(len(axes), array.ndim)), wanted


def masked_where(missing: HostArray, pixels: HostArray) -> HostArray:
    """A masked array only if some pixel is missing."""
    if not missing.any():
        return pixels
    return np.ma.masked_array(pixels, np.broadcast_to(missing, pixels.shape).copy())


def _checked(names: str, shape: tuple[int, ...]) -> str:
    letters = set(names)
    if not len(names) == len(letters) == len(shape) or not set("XY") <= letters <= set("TZYXC"):
        raise ValueError(
            f"--axes is {names!r}, but it must name each axis of the shape {shape} once: "
            "Y, X, and any of Z (slices), T (time) and C (channels)"
        )
    return names


def _completed(names: str, shape: tuple[int, ...]) -> str:
    """Name the axes that the file does not, where their lengths leave little doubt."""
    unknown = [index for index, name in enumerate(names) if name == UNKNOWN and shape[index] > 1]
    guess = ""
    if "X" not in names:
        if len(unknown) == 2:
            guess = "YX"
        elif len(unknown) > 2 and shape[unknown[-1]] <= MOST_CHANNELS_GUESSED:
            guess = "ZYXC"[-len(unknown) :]
        elif len(unknown) > 2 and shape[unknown[0]] > MOST_CHANNELS_GUESSED:
            guess = "ZYX" if shape[unknown[-1]] > MOST_UNNAMED_CHANNELS else ""
        elif len(unknown) < 2:
            raise ValueError(f"an array of shape {shape} is not an image")
    if len(guess) != len(unknown):
        raise ValueError(
            f"it does not say which axes of its shape {shape} are slices (Z), time (T) or channels (C); "
            f"name them all with --axes, such as --axes {_example(names, shape)}"
        )
    return _filled(names, unknown, guess)


def _example(names: str, shape: tuple[int, ...]) -> str:
    last = "YXC" if shape[-1] <= MOST_UNNAMED_CHANNELS else "YX"
    known = names if "X" in names else names[: -len(last)] + last
    unknown = [index for index, name in enumerate(known) if name == UNKNOWN]
    spare = [name for name in "ZCT" if name not in known]
    return _filled(known, unknown, "".join(spare))


def _with_channels_at(axis: ChannelAxis, names: str, shape: tuple[int, ...]) -> str:
    """Take `axis` for channels, and every other axis but time for space."""
    if isinstance(axis, int):
        if not -len(shape) <= axis < len(shape):
            raise ValueError(f"--channel-axis is {axis}, but its shape {shape} has no such axis")
        axis %= len(shape)
    spatial = [index for index, name in enumerate(names) if index != axis and name != "T"]
    if len(spatial) not in (2, 3):
        raise ValueError(
            f"--channel-axis leaves {len(spatial)} spatial axes of its shape {shape}, not 2 or 3"
        )
    letters = "XYZ" if names.startswith("XY") else "ZYX"[-len(spatial) :]
    return _filled("".join("C" if index == axis else "T" for index in range(len(names))), spatial, letters)


def _filled(names: str, places: list[int], letters: str) -> str:
    chosen = dict(zip(places, letters, strict=False))
    return "".join(chosen.get(index, name) for index, name in enumerate(names))


def _without_alpha(pixels: HostArray, axis: int) -> HostArray:
    colour, opacity = np.split(pixels, [-1], axis)
    return masked_where(opacity == 0, colour)


def _merged_channels(pixels: HostArray, count: int) -> HostArray:
    return pixels.reshape(*pixels.shape[:-count], -1) if count > 1 else pixels
