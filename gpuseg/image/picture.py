"""One image on a backend, with all that has been measured on it. Hints play no part."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from ..backends.protocol import Array, Backend
from ..caching import lazy
from .hints import Window
from .intensities import Intensities
from .pixels import Pixels
from .summaries import Sample

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Frame:
    """The way back from the window that is worked on to the caller's image."""

    backend: Backend
    shape: tuple[int, ...]
    window: Window
    spacing: tuple[float, ...]
    """In the caller's units."""
    give_back: Callable[[Array], Any]

    def whole(self, part: Array, beyond: float = 0) -> Array:
        """`part` in its place in an array that is filled with `beyond`."""
        if part.shape == self.shape:
            return part
        whole = self.backend.xp.full(self.shape, beyond, part.dtype)
        whole[self.window] = part
        return whole


@dataclass(frozen=True, eq=False)
class Picture(Pixels):
    """The window of an image that matters. Each of its pixels is free or ignored."""

    raw: Array
    """The caller's values as a float32 or float64 stack."""
    has_channels: bool
    frame: Frame
    intensities: Intensities
    image_sample: Sample
    measurements: dict[Any, Any] = field(default_factory=dict)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Measurements refer back to the picture, which would hold its memory until the collector came."""
        self.measurements.clear()

    @lazy
    def image(self) -> Array:
        """A stack without constant or repeated channels, centred, with a total variance of one."""
        return self.intensities.apply(self.backend, self.raw, self.labels)

    def without(self, mask: Array) -> "Picture":
        """On the same scale, so that what is fitted to it suits the whole."""
        grid = super().without(mask)
        sample = grid.sample(self.image)
        rest = replace(self, labels=grid.labels, complete=False, image_sample=sample, measurements={})
        vars(rest)["image"] = self.image * grid.counted
        return rest

    def release_raw(self) -> None:
        """For a caller that needs only `image`. In colour the raw values would be a third of its memory."""
        vars(self).update(image=self.image, raw=None)

    @property
    def is_constant(self) -> bool:
        return len(self.intensities.matrix) == 0

    @property
    def brightness(self) -> Array:
        """The image's first principal channel, as a stack."""
        return mixed(self, self.intensities.brightness)


def measured_once(measure: Callable[Concatenate[Picture, P], T]) -> Callable[Concatenate[Picture, P], T]:
    """Keep a function's result on the picture, for all candidates and all hints to share."""

    @wraps(measure)
    def remembering(picture: Picture, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = remembering, *arguments, *options.items()
        if key not in picture.measurements:
            picture.measurements[key] = measure(picture, *arguments, **options)
        return picture.measurements[key]

    return remembering


def forget(picture: Picture, measure: Callable[..., Any]) -> None:
    """Free all that a `measured_once` function has kept."""
    for key in [key for key in picture.measurements if key[0] is measure]:
        del picture.measurements[key]


def mix_afresh(picture: Picture, *mixtures: tuple[float, ...]) -> Array:
    """A stack with a channel for each mixture of the image's."""
    if np.array_equal(mixtures, np.eye(len(picture.image))):
        return picture.image
    return picture.backend.mix(picture.image, np.array(mixtures), np.zeros(len(mixtures)))


mixed = measured_once(mix_afresh)
