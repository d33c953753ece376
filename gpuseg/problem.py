"""One image on a backend, ready for any model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from .arrays import exact_float, returner, upload
from .backends.protocol import Array, Backend, HostArray, Label
from .hints import Hints, Window, label_pixels, working_window
from .inputs import Foreground, Inputs
from .intensities import Intensities, fit_intensities
from .pixels import Pixels, principal_axes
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
        return not len(self.intensities.matrix)

    @property
    def brightness_axis(self) -> HostArray:
        """The image's first principal axis, as a matrix of one row."""
        return principal_axes(self.intensities.covariance)[1][:1]

    @cached_property
    def brightness(self) -> Array:
        """The image's first principal channel, as a stack."""
        if len(self.image) == 1:
            return self.image
        return self.backend.mix(self.image, self.brightness_axis, np.zeros(1))


def measured_once(measure: Callable[Concatenate[Problem, P], T]) -> Callable[Concatenate[Problem, P], T]:
    """Keep a function's result on the problem, so that the choice of model and the model can share it."""

    @wraps(measure)
    def remembering(problem: Problem, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = measure, *arguments, *options.items()
        if key not in problem.measurements:
            problem.measurements[key] = measure(problem, *arguments, **options)
        return problem.measurements[key]

    return remembering


def pose(inputs: Inputs, backend: Backend, intensities: Intensities | None = None) -> Problem:
    """Move checked inputs to the backend. Without `intensities`, the image sets its own scale."""
    shape, axis, box = inputs.shape, inputs.channel_axis, inputs.box
    window = working_window(backend, shape, box, inputs.roi)

    def as_stack(pixels: Array, dtype: Any) -> Array:
        order = [] if axis is None else [axis, *(other for other in range(pixels.ndim) if other != axis)]
        stack = pixels.transpose(order) if order else pixels[None]
        return upload(stack[(slice(None), *window)], backend, dtype)

    raw = as_stack(inputs.image, exact_float(inputs.image.dtype))
    if intensities is not None and len(raw) != len(intensities.low):
        raise ValueError(f"image has {len(raw)} channels, but model was fitted on {len(intensities.low)}")
    labels = backend.xp.zeros(raw.shape[1:], "uint8")
    if isinstance(inputs.original, np.ma.MaskedArray):
        labels += as_stack(np.ma.getmaskarray(inputs.original), "uint8").max(axis=0) * Label.IGNORED
    usable = backend.ignore_non_finite(raw, labels)
    hints = Hints()
    if any(hint is not None for hint in (inputs.init, box, inputs.seeds, inputs.roi)):
        _check_usable(float(usable[0]), inputs)
        labels, hints = label_pixels(
            backend, window, labels != Label.IGNORED, inputs.init, box, inputs.seeds, inputs.roi
        )

    # Most images have no pixel missing, so sample on that guess and save a wait.
    pixels = Pixels(
        backend, labels, spacing_ratios(inputs.spacing, shape), inputs.roi is None, hints.bind_pixels
    )
    count, extremes, gathered = pixels.download(
        usable, backend.supported_extremes(raw, labels), backend.gather(raw, labels, pixels.sampled)
    )
    _check_usable(count[0], inputs)
    sample = Sample(gathered)
    if count[0] < math.prod(pixels.shape):
        pixels = replace(pixels, complete=False)
        sample = pixels.sample(raw)
    intensities = intensities or fit_intensities(sample, extremes)

    return Problem(
        backend,
        labels,
        pixels.spacing,
        pixels.complete,
        pixels.bound,
        raw,
        has_channels=axis is not None,
        hints=hints,
        foreground=inputs.foreground,
        frame=Frame(backend, shape, window, inputs.spacing, returner(inputs.original, backend)),
        intensities=intensities,
        image_sample=intensities.apply_to_sample(sample),
    )


def _check_usable(count: float, inputs: Inputs) -> None:
    if not count:
        where = "" if inputs.box is None and inputs.roi is None else " in and around box or roi"
        raise ValueError(f"image has no finite pixel{where}: all are NaN, infinite or masked")


def spacing_ratios(spacing: tuple[float, ...], shape: tuple[int, ...]) -> tuple[float, ...]:
    """In pixels of the finest axis, and rounded, so that a change of unit cannot tip a cell's size."""
    finest = min((step for step, size in zip(spacing, shape, strict=True) if size > 1), default=1)
    return tuple(
        round(step / finest, 6) if size > 1 else 1.0 for step, size in zip(spacing, shape, strict=True)
    )
