"""Reading an input and its hints, and making them ready for the library."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import io
from ..checks import check_spacing
from ..image.arrays import exact_float, is_chunked
from .jobs import Job
from .settings import Settings

MOST_IN_A_FRAME = 1 << 26
"""The frames of a lazy series are read whole, one at a time, unless they have more pixels."""


@dataclass(frozen=True, eq=False)
class Scene:
    whole: io.Image
    """As the file has it."""
    image: io.Image
    """What is segmented: the chosen channels, within the window."""
    hints: Mapping[str, Any]
    """Each has the shape of the image, or of one frame."""
    spacing: tuple[float, ...]
    unit: str | None
    """That of `spacing`. None if the user gave it."""
    options: Mapping[str, Any]
    """The arguments of `gpuseg.segment` that every frame shares."""
    by_blocks: bool

    @property
    def ndim(self) -> int:
        """That of one frame's mask."""
        return len(self.spacing)

    @property
    def frame_count(self) -> int:
        return len(self.image.frames)

    def frame(self, index: int) -> Any:
        return self.at_hand(self.image.frames[index])

    def hints_of(self, index: int) -> dict[str, Any]:
        return {
            name: self.at_hand(layer[index] if layer.ndim > self.ndim else layer)
            for name, layer in self.hints.items()
        }

    def at_hand(self, array: Any) -> Any:
        """A frame's worth of values: in memory, unless the work goes by blocks."""
        return array.compute() if is_chunked(array) and not self.by_blocks else array


def load_scene(job: Job, settings: Settings) -> Scene:
    one = job.input
    how: dict[str, Any] = {"position": one.position, "max_pixels": settings.max_pixels}
    layout: dict[str, Any] = {"axes": settings.axes, "channel_axis": settings.channel_axis}
    if settings.stack is None:
        whole = io.read(one.path, **layout, **how)
    else:
        whole = io.read_stack(one.slices, settings.stack, **layout, **how)
    image = whole.with_channels(*settings.channels)
    if settings.window is not None:
        image = _within(image, *settings.window)
    readers = {"init": io.read_mask, "roi": io.read_mask, "seeds": io.read_seeds}
    if settings.regions is not None:
        readers["seeds"] = io.read_region_seeds
    hints = {name: readers[name](path, image, **how) for name, path in job.hints.items()}

    geometry, axes = image.geometry, image.geometry.spatial_axes
    spacing: tuple[float, ...]
    if settings.spacing:
        spacing, unit = check_spacing(_without_depth(settings.spacing, axes, 1), len(axes)), None
    elif geometry.calibrated:
        spacing, unit = geometry.spacing, geometry.unit
    else:
        spacing, unit = tuple(step / min(geometry.spacing) for step in geometry.spacing), "pixel"
    options = {**settings.options, "channel_axis": image.channel_axis, "spacing": spacing}
    if options["box"] is not None:
        options["box"] = _without_depth(options["box"], axes, 2)
    is_streamed = image.is_series and math.prod(image.pixels.shape[1:]) <= MOST_IN_A_FRAME
    by_blocks = is_chunked(image.pixels) and (settings.scheduler is not None or not is_streamed)
    return Scene(whole, image, hints, spacing, unit, options, by_blocks)


def _without_depth(numbers: Sequence[float], axes: str, for_each_axis: int) -> tuple[float, ...]:
    """A volume of one slice is read as a picture, and takes the numbers of either."""
    if len(axes) == 3 or len(numbers) != 3 * for_each_axis:
        return tuple(numbers)
    depth = 2 if axes == "XY" else 0
    return tuple(number for index, number in enumerate(numbers) if index % 3 != depth)


def _within(image: io.Image, low: float, high: float) -> io.Image:
    """Clipped to a window in the file's own values. A lazy image is not read to see if the window suits."""
    values = image.values.astype(exact_float(image.pixels.dtype))
    if not is_chunked(values):
        least, most = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
        if high <= least or low >= most:
            raise ValueError(
                f"--window {low:g} {high:g} misses its values, which run from {least:g} to {most:g}"
            )
    clipped = values.clip(low, high)
    return replace(image, pixels=clipped if image.white is None else image.white - clipped)
