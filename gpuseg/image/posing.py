"""From checked inputs to a `Problem`: move the image to the backend, and take its measure."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..backends.protocol import Array, Backend, Label
from .arrays import exact_float, returner, upload
from .hints import Hints, Window, label_pixels, working_window
from .inputs import Inputs
from .intensities import Intensities, fit_intensities
from .pixels import Pixels
from .problem import Frame, Problem
from .summaries import Sample


def pose(inputs: Inputs, backend: Backend, intensities: Intensities | None = None) -> Problem:
    """Without `intensities`, the image sets its own scale."""
    window = working_window(backend, inputs.shape, inputs.box, inputs.roi)

    def as_stack(pixels: Array, dtype: Any) -> Array:
        return upload(channels_first(pixels, inputs.channel_axis)[(slice(None), *window)], backend, dtype)

    raw = as_stack(inputs.image, exact_float(inputs.image.dtype))
    if isinstance(inputs.original, np.ma.MaskedArray):
        raw = backend.xp.where(as_stack(np.ma.getmaskarray(inputs.original), bool), math.nan, raw)
    return pose_stack(raw, inputs, window, backend, intensities)


def channels_first(pixels: Array, axis: int | None) -> Array:
    if axis is None:
        return pixels[None]
    return pixels.transpose(axis, *(other for other in range(pixels.ndim) if other != axis))


def pose_stack(
    raw: Array, inputs: Inputs, window: Window, backend: Backend, intensities: Intensities | None
) -> Problem:
    """As `pose`, for the `window` of an image that is already a stack on the backend."""
    if intensities is not None and len(raw) != len(intensities.low):
        raise ValueError(f"image has {len(raw)} channels, but model was fitted on {len(intensities.low)}")
    labels, hints = backend.xp.zeros(raw.shape[1:], "uint8"), Hints()
    usable = backend.ignore_non_finite(raw, labels)
    if inputs.has_hints:
        _check_usable(float(usable[0]), inputs)
        finite = labels != Label.IGNORED
        labels, hints = label_pixels(
            backend, window, finite, inputs.init, inputs.box, inputs.seeds, inputs.roi
        )

    # Most images have no pixel missing, so sample on that guess and save a wait.
    spacing = spacing_ratios(inputs.spacing, inputs.shape)
    pixels = Pixels(backend, labels, spacing, complete=inputs.roi is None, bound=hints.bind_pixels)
    count, extremes, gathered = pixels.download(
        usable, backend.supported_extremes(raw, labels), backend.gather(raw, labels, pixels.sampled)
    )
    _check_usable(count[..., 0], inputs)
    sample = Sample(gathered)
    if count[..., 0] < math.prod(pixels.shape):
        pixels = replace(pixels, complete=False)
        sample = pixels.sample(raw)
    intensities = intensities or fit_intensities(sample, extremes)

    return Problem(
        backend,
        labels,
        spacing,
        pixels.complete,
        pixels.bound,
        raw,
        has_channels=inputs.channel_axis is not None,
        hints=hints,
        foreground=inputs.foreground,
        frame=Frame(backend, inputs.shape, window, inputs.spacing, returner(inputs.original, backend)),
        intensities=intensities,
        image_sample=intensities.apply_to_sample(sample),
    )


def _check_usable(count: Any, inputs: Inputs) -> None:
    if not count:
        where = "" if inputs.box is None and inputs.roi is None else " in and around box or roi"
        raise ValueError(f"image has no finite pixel{where}: all are NaN, infinite or masked")


def spacing_ratios(spacing: tuple[float, ...], shape: tuple[int, ...]) -> tuple[float, ...]:
    """In pixels of the finest axis, and rounded, so that a change of unit cannot tip a cell's size."""
    finest = min((step for step, size in zip(spacing, shape, strict=True) if size > 1), default=1)
    return tuple(
        round(step / finest, 6) if size > 1 else 1.0 for step, size in zip(spacing, shape, strict=True)
    )
