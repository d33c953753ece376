"""What `gpuseg.segment` and `gpuseg.fit` do with a Dask array."""

import math
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import dask.array as da

from ..backends.protocol import Backend, Label
from ..engine.progress import Reason
from ..engine.settings import Settings
from ..models import Bhattacharyya, Fit
from ..models.fit import check_bounded
from ..results.source import Source
from .blocks import in_whole_image
from .fitting import find_global_fit
from .inputs import check_chunked_inputs
from .result import ChunkedResult
from .solving import solve_blocks


def segment_chunked(
    image: da.Array, settings: Settings, backend: str | Backend, progress: bool = False, **description: Any
) -> ChunkedResult:
    """Fit now, and leave the blocks to be solved when the mask is computed.

    `backend` is the argument as it was given, so that each worker resolves ``"auto"`` for itself.
    `description` holds the arguments of `check_inputs`.
    """
    _check_by_blocks(settings)
    inputs = check_chunked_inputs(image, settings, **description)
    source = Source(inputs.layers.image, inputs.window, inputs.has_channels)
    fit, confidence = settings.model if isinstance(settings.model, Fit) else None, math.nan
    if fit is None:
        with progress_bar("surveying", progress):
            inputs, fit, confidence = find_global_fit(inputs, settings)

    reason: Reason
    if fit is not None:
        options = {name: getattr(settings, name) for name in ("solver", "smoothness", "max_iter")}
        mask, reason = solve_blocks(inputs, fit, {**options, "backend": backend}), "rested"
    elif inputs.layers.seeds is not None and (inputs.layers.seeds == Label.OBJECT).any().compute():
        finite = da.isfinite(inputs.layers.image).all(axis=0)
        mask, reason = (inputs.layers.seeds == Label.OBJECT) & finite, "hint only"
    else:
        mask, reason = da.zeros(inputs.layers.shape, dtype=bool, chunks=inputs.block), "no object"
    return ChunkedResult(
        mask=in_whole_image(mask, inputs.window, inputs.shape, inputs.block),
        model=fit or settings.model or Bhattacharyya(),
        backend=settings.backend.name,
        history=(),
        reason=reason,
        confidence=confidence,
        spacing=inputs.spacing,
        _backend=backend,
        _source=source,
    )


def fit_chunked(image: da.Array, settings: Settings, **description: Any) -> Fit | None:
    """None if there is no object."""
    return find_global_fit(check_chunked_inputs(image, settings, **description), settings).fit


def progress_bar(title: str, shown: bool) -> AbstractContextManager[object]:
    """Counts the tasks of Dask's local schedulers on standard error."""
    from tqdm.dask import TqdmCallback

    return TqdmCallback(desc=title, unit=" tasks", leave=False) if shown else nullcontext()


def _check_by_blocks(settings: Settings) -> None:
    refused = {"connected=True": settings.connected, "callback": settings.callback is not None}
    if argument := next((argument for argument, given in refused.items() if given), None):
        raise ValueError(
            f"{argument} needs the whole image at once, and this one is a Dask array; "
            "leave it out, or compute a part of the image and segment that"
        )
    check_bounded(settings.model)
