"""What a file holds: pixels, and where they lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..backends.protocol import HostArray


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
    """

    axes: str
    steps: Mapping[str, float] = field(default_factory=dict)
    unit: str | None = None
    interval: float | None = None
    affine: HostArray | None = field(default=None, repr=False)
    native: Mapping[str, Any] = field(default_factory=dict, repr=False)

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
        return self.unit is not None and all(axis in self.steps for axis in self.spatial_axes)


@dataclass(frozen=True, eq=False)
class Image:
    """An image from a file.

    Attributes
    ----------
    pixels : array
        Its axes are those of `geometry`, and then channels if it has any. It is a masked array if
        some pixels are transparent.
    geometry : Geometry
    """

    pixels: HostArray = field(repr=False)
    geometry: Geometry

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
    def frames(self) -> HostArray:
        """`pixels` with time first, whether or not there is more than one frame."""
        return self.pixels if self.is_series else self.pixels[None]
