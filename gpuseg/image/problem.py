"""One image on a backend, ready for any model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from ..backends.protocol import Array, Backend
from .hints import Hints, Window
from .inputs import Foreground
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

    def whole(self, part: Array) -> Array:
        """`part` in its place in an array of zeros."""
        if part.shape == self.shape:
            return part
        whole = self.backend.xp.zeros(self.shape, part.dtype)
        whole[self.window] = part
        return whole


@dataclass(frozen=True, eq=False)
class Problem(Pixels):
    """One image to segment, cropped to the window that matters."""

    raw: Array
    """The caller's values as a float32 or float64 stack."""
    has_channels: bool
    hints: Hints
    foreground: Foreground
    frame: Frame
    intensities: Intensities
    image_sample: Sample
    measurements: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def image(self) -> Array:
        """A stack without constant or repeated channels, centred, with a total variance of one."""
        return self.intensities.apply(self.backend, self.raw, self.labels)

    @property
    def is_constant(self) -> bool:
        return self.intensities.matrix.shape[-2] == 0

    @cached_property
    def brightness(self) -> Array:
        """The image's first principal channel, as a stack."""
        if len(self.image) == 1:
            return self.image
        return self.backend.mix(self.image, self.intensities.brightness_axis, np.zeros(1))


def measured_once(measure: Callable[Concatenate[Problem, P], T]) -> Callable[Concatenate[Problem, P], T]:
    """Keep a function's result on the problem, so that the choice of model and the model can share it."""

    @wraps(measure)
    def remembering(problem: Problem, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = measure, *arguments, *options.items()
        if key not in problem.measurements:
            problem.measurements[key] = measure(problem, *arguments, **options)
        return problem.measurements[key]

    return remembering
