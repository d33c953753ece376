"""What a file holds: pixels, and where they lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..backends.protocol import HostArray
from .choices import choose


@dataclass(frozen=True)
class Filing:
    """How the order of the pixels in a file differs from their order in the array, or on the screen."""

    orientation: int | None = None
    """The EXIF or TIFF tag. None if the program that wrote the file knows no such tag."""
    turned: bool = False
    """Whether the array has been turned upright by that tag."""
    slice_order: tuple[int, ...] | None = None
    """The array's slices, in the order of their numbers."""


@dataclass(frozen=True, eq=False)
class Geometry:
    """Where an image's pixels lie, and so where its mask's must.

    Attributes
    ----------
    axes : str
        A letter for each axis of the mask: ``"YX"`` or ``"ZYX"``, or in NIfTI's order ``"XY"`` or
        ``"XYZ"``. A time series has ``"T"`` before these.
    steps : mapping of str to float
        The distance between pixels along each axis for which the file gives one.
    unit : str or None
        The unit of `steps`, such as ``"um"`` or ``"mm"``.
    interval : float or None
        The seconds between frames.
    affine : array of shape (4, 4) or None
        From the indices ``(X, Y, Z)`` to a scanner's right-anterior-superior coordinates, in `unit`.
    native : mapping
        What only the file's own format can express, for a mask in that format.
    origin : mapping of str to float
        With no `affine`, where the first pixel lies along each axis for which the file says.
    unsheared : array of shape (4, 4) or None
        If `affine` is sheared, as by a tilted gantry, the one that ITK takes in its place.
    nominal : bool
        Whether `steps` are a default for screens or printers, such as 72 dpi, and so measure nothing.
    filing : Filing
        The orientation tag and the slices' numbers, by which a mask is stored as its image is.
    """

    axes: str
    steps: Mapping[str, float] = field(default_factory=dict)
    unit: str | None = None
    interval: float | None = None
    affine: HostArray | None = field(default=None, repr=False)
    native: Mapping[str, Any] = field(default_factory=dict, repr=False)
    origin: Mapping[str, float] = field(default_factory=dict, repr=False)
    unsheared: HostArray | None = field(default=None, repr=False)
    nominal: bool = field(default=False, repr=False)
    filing: Filing = field(default=Filing(), repr=False)

    @property
    def spatial_axes(self) -> str:
        """`axes` without time."""
        return self.axes.removeprefix("T")

    @property
    def spacing(self) -> tuple[float, ...]:
        """A pixel's size along each spatial axis. Where the file gives none, that of the finest other."""
        finest = min((self.steps[axis] for axis in self.axes if axis in self.steps), default=1.0)
        return tuple(self.steps.get(axis, finest) for axis in self.spatial_axes)

    @property
    def calibrated(self) -> bool:
        """Whether `spacing` is known along every axis, in a known unit."""
        known = all(axis in self.steps for axis in self.spatial_axes)
        return known and self.unit is not None and not self.nominal


@dataclass(frozen=True, eq=False)
class Image:
    """An image from a file.

    Attributes
    ----------
    pixels : array
        Its axes are those of `geometry`, and then channels if it has any. It is a masked array if
        some pixels are transparent or padding, and a Dask array for Zarr or a large stack.
    geometry : Geometry
    channel_names : tuple of str
        One for each channel, or none if the file names none.
    white : float or None
        Set if the file shows greater values as darker. `pixels` are then this less the file's values.
    """

    pixels: Any = field(repr=False)
    geometry: Geometry
    channel_names: tuple[str, ...] = ()
    white: float | None = field(default=None, repr=False)

    @property
    def values(self) -> Any:
        """`pixels` as the file gives them, even where it shows greater values as darker."""
        return self.pixels if self.white is None else self.white - self.pixels

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a mask of the whole image."""
        return self.pixels.shape[: len(self.geometry.axes)]

    @property
    def channel_axis(self) -> int | None:
        """The argument of that name for `gpuseg.segment`."""
        return -1 if self.pixels.ndim > len(self.shape) else None

    @property
    def spacing(self) -> tuple[float, ...]:
        """The argument of that name for `gpuseg.segment`."""
        return self.geometry.spacing

    @property
    def is_series(self) -> bool:
        """Whether the first axis is time."""
        return "T" in self.geometry.axes

    @property
    def frames(self) -> Any:
        """`pixels` with time first, whether or not there is more than one frame."""
        return self.pixels if self.is_series else self.pixels[None]

    def in_frame(self, index: int) -> Self:
        """One frame, as an image with no time."""
        geometry = replace(self.geometry, axes=self.geometry.spatial_axes)
        return replace(self, pixels=self.frames[index], geometry=geometry)

    def channel_index(self, channel: int | str) -> int:
        """The index of a channel that is given by its index or its name."""
        count = self.pixels.shape[-1] if self.channel_axis else 1
        return choose(channel, self.channel_names or [""] * count, "channel")

    def with_channels(self, *channels: int | str) -> Self:
        """The image with only these channels, each given by its index or its name."""
        indices = [self.channel_index(channel) for channel in channels]
        if self.channel_axis is None or not indices:
            return self
        names = tuple(self.channel_names[index] for index in indices if self.channel_names)
        pixels = self.pixels[..., indices if len(indices) > 1 else indices[0]]
        return replace(self, pixels=pixels, channel_names=names)
