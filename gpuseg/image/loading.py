"""From checked inputs to a `Problem`: move the image to the backend, clean it, and take its measure."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..backends.protocol import Array, Backend, Label
from .arrays import exact_float, returner, upload
from .cleaning import without_blemishes
from .hints import Window, check_within_roi, working_window
from .inputs import Inputs
from .intensities import Intensities, fit_intensities
from .layout import channels_first
from .picture import Frame, Picture
from .pixels import Pixels
from .problem import Problem, pose
from .summaries import Sample


def load(
    inputs: Inputs, backend: Backend, intensities: Intensities | None = None, clean: bool = True
) -> Problem:
    """Without `intensities`, the image sets its own scale. `clean` sets aside what is not the picture."""
    window = working_window(backend, inputs.shape, inputs.box, inputs.roi)

    def as_stack(pixels: Array, dtype: Any) -> Array:
        return upload(channels_first(pixels, inputs.channel_axis)[(slice(None), *window)], backend, dtype)

    raw = as_stack(inputs.image, exact_float(inputs.image.dtype))
    if intensities is not None and len(raw) != len(intensities.low):
        raise ValueError(f"image has {len(raw)} channels, but model was fitted on {len(intensities.low)}")
    if isinstance(inputs.original, np.ma.MaskedArray):
        raw = backend.xp.where(as_stack(np.ma.getmaskarray(inputs.original), bool), math.nan, raw)
    check_within_roi(backend, inputs.box, inputs.seeds, inputs.roi)
    # A box has cut the frame away, and what it shows of a flat ground would pass for padding.
    if clean and inputs.box is None:
        raw = without_blemishes(backend, raw, inputs, window)
    picture = _measure(raw, inputs, window, backend, intensities)
    return pose(picture, inputs.foreground, inputs.init, inputs.box, inputs.seeds)


def _measure(
    raw: Array, inputs: Inputs, window: Window, backend: Backend, intensities: Intensities | None
) -> Picture:
    if inputs.roi is None:
        labels = backend.xp.zeros(raw.shape[1:], "uint8")
    else:
        labels = upload(inputs.roi[window] == 0, backend).astype("uint8") * Label.IGNORED
    usable = backend.ignore_non_finite(raw, labels)

    # Most images have no pixel missing, so sample on that guess and save a wait.
    pixels = Pixels(backend, labels, spacing_ratios(inputs.spacing, inputs.shape), complete=True)
    (count,), extremes, gathered = pixels.download(
        usable, backend.supported_extremes(raw, labels), backend.gather(raw, labels, pixels.sampled)
    )
    if not count:
        where = "" if inputs.box is None and inputs.roi is None else " in and around box or roi"
        raise ValueError(f"image has no finite pixel{where}: all are NaN, infinite or masked")
    sample = Sample(gathered)
    if count < math.prod(pixels.shape):
        pixels = replace(pixels, complete=False)
        sample = pixels.sample(raw)
    intensities = intensities or fit_intensities(sample, extremes)

    return Picture(
        backend,
        labels,
        pixels.spacing,
        pixels.complete,
        raw,
        has_channels=inputs.channel_axis is not None,
        frame=Frame(backend, inputs.shape, window, inputs.spacing, returner(inputs.original, backend)),
        intensities=intensities,
        image_sample=intensities.apply_to_sample(sample),
    )


def spacing_ratios(spacing: tuple[float, ...], shape: tuple[int, ...]) -> tuple[float, ...]:
    """In pixels of the finest axis, and rounded, so that a change of unit cannot tip a cell's size."""
    finest = min((step for step, size in zip(spacing, shape, strict=True) if size > 1), default=1)
    return tuple(
        round(step / finest, 6) if size > 1 else 1.0 for step, size in zip(spacing, shape, strict=True)
    )
