"""One image on a backend, ready for any model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

from .arrays import exact_float, returner, upload
from .backends.protocol import Array, Backend
from .hints import Hints, Window, label_pixels, surroundings
from .inputs import Foreground, Inputs
from .intensities import Intensities, standardise
from .pixels import Pixels, principal_axes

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
    given_intensities: Intensities | None
    measurements: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def _standardised(self) -> tuple[Intensities, Array]:
        if (given := self.given_intensities) is not None:
            return given, given.apply(self.backend, self.raw, self.labels)
        return standardise(self, self.raw)

    @property
    def intensities(self) -> Intensities:
        return self._standardised[0]

    @property
    def image(self) -> Array:
        """A stack without constant or repeated channels, centred, with a total variance of one."""
        return self._standardised[1]

    @property
    def is_constant(self) -> bool:
        return self.image is None

    @cached_property
    def brightness(self) -> Array:
        """The image's first principal channel, as a stack."""
        if len(self.image) == 1:
            return self.image
        axes = principal_axes(self.intensities.covariance)[1]
        return self.backend.mix(self.image, axes[:1], np.zeros(1))


def measured_once(measure: Callable[[Problem], T]) -> Callable[[Problem], T]:
    """Keep a function's result on the problem, so that the choice of model and the model can share it."""

    @wraps(measure)
    def remembering(problem: Problem) -> T:
        if measure not in problem.measurements:
            problem.measurements[measure] = measure(problem)
        return cast(T, problem.measurements[measure])

    return remembering


def pose(inputs: Inputs, backend: Backend, intensities: Intensities | None = None) -> Problem:
    """Move checked inputs to the backend. Without `intensities`, the image sets its own scale."""
    shape, axis, box = inputs.shape, inputs.channel_axis, inputs.box
    window = tuple(slice(0, size) for size in shape) if box is None else surroundings(box, shape)

    def as_stack(pixels: Array, dtype: Any) -> Array:
        order = [] if axis is None else [axis, *(other for other in range(pixels.ndim) if other != axis)]
        stack = pixels.transpose(order) if order else pixels[None]
        return upload(stack[(slice(None), *window)], backend, dtype)

    raw = as_stack(inputs.image, exact_float(inputs.image.dtype))
    if intensities is not None and len(raw) != len(intensities.low):
        raise ValueError(f"image has {len(raw)} channels, but model was fitted on {len(intensities.low)}")
    finite = backend.xp.isfinite(raw).all(axis=0)
    if masked := isinstance(inputs.original, np.ma.MaskedArray):
        finite &= ~as_stack(np.ma.getmaskarray(inputs.original), bool).any(axis=0)
    all_finite = (inputs.image.dtype.kind != "f" and not masked) or bool(finite.all())
    if not all_finite and not finite.any():
        where = "image" if box is None else "image, in and around box,"
        raise ValueError(f"{where} has no finite pixel: all are NaN, infinite or masked")
    labels, hints = label_pixels(backend, window, finite, inputs.init, box, inputs.seeds, inputs.roi)

    frame = Frame(backend, shape, window, inputs.spacing, returner(inputs.original, backend))
    spacing, complete = spacing_ratios(inputs.spacing, shape), all_finite and inputs.roi is None
    return Problem(
        backend,
        labels,
        spacing,
        complete,
        raw,
        axis is not None,
        hints,
        inputs.foreground,
        frame,
        intensities,
    )


def spacing_ratios(spacing: tuple[float, ...], shape: tuple[int, ...]) -> tuple[float, ...]:
    """In pixels of the finest axis, and rounded, so that a change of unit cannot tip a cell's size."""
    finest = min((step for step, size in zip(spacing, shape, strict=True) if size > 1), default=1)
    return tuple(
        round(step / finest, 6) if size > 1 else 1.0 for step, size in zip(spacing, shape, strict=True)
    )
