"""The arguments that describe one image, checked before any work."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ..backends.protocol import Array, Backend
from ..checks import check_choice, check_spacing
from .arrays import readable
from .hints import Window, check_box, check_mask, check_seeds
from .layout import ChannelAxis, find_channel_axis, spatial_shape

Foreground: TypeAlias = Literal["auto", "bright", "dark"]


@dataclass(frozen=True, eq=False)
class Inputs:
    """An image and its hints, still where the caller has them."""

    original: Any
    image: Array
    channel_axis: int | None
    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    foreground: Foreground
    init: Array | None
    box: Window | None
    seeds: Array | None
    roi: Array | None
    keeps_surround: bool = False
    """Whether one that the camera saw belongs to the picture, as do layers that might be seams or bands."""

    @property
    def may_have_alpha(self) -> bool:
        return self.channel_axis == len(self.shape) and self.image.shape[-1] in (2, 4)


def check_inputs(
    image: Any,
    backend: Backend,
    *,
    init: Any = None,
    box: Any = None,
    seeds: Any = None,
    roi: Any = None,
    foreground: Foreground = "auto",
    channel_axis: ChannelAxis = "auto",
    spacing: Any = None,
) -> Inputs:
    check_choice("foreground", foreground, ("auto", "bright", "dark"))
    with backend.device_of(image):
        array = readable(image, "image", backend)
        axis = find_channel_axis(array.shape, channel_axis)
        shape = spatial_shape(array.shape, axis)
        return Inputs(
            image,
            array,
            axis,
            shape,
            check_spacing(spacing, len(shape)),
            foreground,
            init=None if init is None else check_mask("init", init, shape, backend),
            box=None if box is None else check_box(box, shape),
            seeds=None if seeds is None else check_seeds(seeds, shape, backend),
            roi=None if roi is None else check_mask("roi", roi, shape, backend),
        )
