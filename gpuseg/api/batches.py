"""Many images at once: `segment_many`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, overload

import numpy as np

from ..backends import handle, select_backend
from ..backends.protocol import Backend
from ..caching import lazy
from ..engine.settings import Settings, check_settings, split_options
from ..image.arrays import is_chunked, readable, returner, upload
from ..image.inputs import Inputs, check_inputs
from ..image.layout import find_channel_axis, spatial_shape
from ..image.loading import load
from ..image.problem import Problem
from ..models import Fit, Model, UserModel
from ..processes import helper_count, map_with_helpers
from ..results.result import Result
from ..threads import thread_count
from .segmentation import segment, solve

Job = tuple[int, Inputs]
"""An image, after its place in the batch."""

WORTH_A_THREAD = 1 << 19
"""In pixels. A smaller image, and any on a GPU, spends its time in Python, which threads cannot share."""


class Results(Sequence[Result]):
    """A `Result` for each image, in order."""

    def __init__(self, results: Iterable[Result], backend: str | Backend) -> None:
        self._results, self._backend = list(results), backend

    def __len__(self) -> int:
        return len(self._results)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    def __getitem__(self, index: int | slice) -> "Result | Results":
        return (
            Results(self._results[index], self._backend) if isinstance(index, slice) else self._results[index]
        )

    def __repr__(self) -> str:
        return f"<Results of {len(self)} images>"

    @lazy
    def mask(self) -> Any:
        """The masks, stacked along a new first axis."""
        masks = [result.mask for result in self]
        if len(shapes := {tuple(mask.shape) for mask in masks}) != 1:
            raise ValueError(f"masks of shapes {sorted(shapes)} cannot be stacked; read each result's mask")
        if isinstance(masks[0], np.ndarray) or is_chunked(masks[0]):
            return np.stack(masks)
        backend = select_backend(self._backend)
        with backend.device_of(masks[0]):
            stacked = backend.xp.stack([upload(readable(mask, "mask", backend), backend) for mask in masks])
            return returner(masks[0], backend)(stacked)


def segment_many(
    images: Iterable[Any], model: str | Model | UserModel = "auto", *, progress: bool = False, **options: Any
) -> Results:
    """Segment each of several images by its own statistics, with the results of single calls.

    Parameters
    ----------
    images : iterable of arrays, or an array whose first axis counts images
    model : str or object
        As for `segment`. To judge all images by one criterion, pass a `Fit`.
    progress : bool
        Count the images on standard error.
    **options
        Those of `segment`, which describe one image. ``init``, ``box``, ``seeds``, ``roi`` and
        ``spacing`` are either shared, or a sequence with a value or None for each image.

    Returns
    -------
    Results
        A sequence of `Result`, whose ``mask`` stacks theirs.

    Examples
    --------
    >>> import gpuseg
    >>> images = [gpuseg.datasets.noisy_object((64, 64), seed=seed)[0] for seed in range(3)]
    >>> gpuseg.segment_many(images).mask.shape
    (3, 64, 64)
    """
    of_run, described = split_options("segment_many", options)
    settings = check_settings(model, **of_run)
    if isinstance(images, str) or not isinstance(images, Iterable):
        raise TypeError(f"images must be an array or an iterable of arrays, not {images!r}")
    if not (images := list(images)):
        raise ValueError("images is empty")
    if any(map(is_chunked, images)):
        results = _segment_each(images, model, options)
    else:
        inputs = [_check_image(images, index, settings.backend, described) for index in range(len(images))]
        results = _solve_each(inputs, settings)
    if progress:
        from tqdm.auto import tqdm

        results = tqdm(results, desc="segmenting", total=len(images), unit=" images")
    return Results(results, options.get("backend", "auto"))


def _check_image(images: list[Any], index: int, backend: Backend, options: dict[str, Any]) -> Inputs:
    with _blaming(index):
        return check_inputs(images[index], backend, **_own_options(images, index, options))


def _segment_each(images: list[Any], model: Any, options: dict[str, Any]) -> Iterator[Result]:
    for index, image in enumerate(images):
        with _blaming(index):
            yield segment(image, model, **_own_options(images, index, options))


def _own_options(images: list[Any], index: int, options: dict[str, Any]) -> dict[str, Any]:
    shape = tuple(np.shape(images[index]))
    ndim = len(spatial_shape(shape, find_channel_axis(shape, options.get("channel_axis", "auto"))))
    own = dict(options)
    for name, single in {"init": ndim, "seeds": ndim, "roi": ndim, "box": 1, "spacing": 1}.items():
        if _depth(options.get(name)) > single:
            if len(options[name]) != len(images):
                raise ValueError(f"{name} has {len(options[name])} entries for {len(images)} images")
            own[name] = options[name][index]
    return own


def _depth(value: Any) -> float:
    """How deeply a value is nested. A list with a None in it can only have an entry for each image."""
    if not isinstance(value, list | tuple):
        return getattr(value, "ndim", 0)
    if any(entry is None for entry in value):
        return np.inf
    return 1 + (_depth(value[0]) if value else 0)


def _solve_each(inputs: list[Inputs], settings: Settings) -> Iterator[Result]:
    solve_one, jobs = partial(_solve_one, settings), list(enumerate(inputs))
    if settings.runs_callers_code:  # It may not expect threads, and would leave no trace from a process.
        yield from map(solve_one, jobs)
    elif settings.backend.xp is not np:
        yield from _solve_on_device(jobs, settings)
    elif np.mean([math.prod(each.shape) for each in inputs]) >= WORTH_A_THREAD:
        with ThreadPoolExecutor(thread_count()) as pool:
            yield from pool.map(solve_one, jobs)
    else:
        # Any other kind of array would make each helper import its library.
        is_plain = all(isinstance(each.original, np.ndarray) for each in inputs)
        can_travel = is_plain and isinstance(handle(settings.backend), str)
        for result in map_with_helpers(solve_one, jobs, helper_count(len(jobs)) if can_travel else 0):
            # A helper sends back a copy of the fit.
            yield replace(result, model=settings.model) if isinstance(settings.model, Fit) else result


def _solve_on_device(jobs: list[Job], settings: Settings) -> Iterator[Result]:
    from .stacks import solve_stack, stack_size

    inputs = [each for _, each in jobs]
    if (size := stack_size(inputs, settings)) <= 1:
        yield from map(partial(_solve_one, settings), jobs)
        return
    for first in range(0, len(jobs), size):
        part = slice(first, first + size)
        yield from solve_stack(inputs[part], map(partial(_load_one, settings), jobs[part]), settings)


def _solve_one(settings: Settings, job: Job) -> Result:
    index, inputs = job
    with _blaming(index):
        return solve(inputs, settings)


def _load_one(settings: Settings, job: Job) -> Problem:
    index, inputs = job
    with _blaming(index):
        return load(inputs, settings.backend, settings.intensities)


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        error.add_note(f"This concerns image {index}.")
        raise
