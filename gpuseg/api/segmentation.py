"""The front door: `segment`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..backends import handle
from ..backends.protocol import Backend
from ..engine.progress import Observer, State
from ..engine.settings import Settings, check_settings
from ..image.arrays import is_chunked
from ..image.inputs import Foreground, Inputs, check_inputs
from ..image.layout import ChannelAxis
from ..image.loading import load
from ..models import Model, UserModel
from ..models.custom import Custom, as_given
from ..results.result import Result
from ..results.source import Source
from ..search.answers import Answer, find_answer
from ..solvers import Solver


def segment(
    image: Any,
    model: str | Model | UserModel = "auto",
    *,
    init: Any = None,
    box: Sequence[float] | None = None,
    seeds: Any = None,
    roi: Any = None,
    connected: bool = False,
    foreground: Foreground = "auto",
    channel_axis: ChannelAxis = "auto",
    spacing: Sequence[float] | None = None,
    smoothness: float = 1.0,
    solver: str | Solver = "convex",
    max_iter: int | None = None,
    callback: Observer | None = None,
    progress: bool = False,
    backend: str | Backend = "auto",
) -> Result:
    """Separate an object from its background by the statistics of the two regions.

    Parameters
    ----------
    image : array
        2D or 3D, with or without channels, of any real dtype: NumPy, CuPy, torch, JAX, or what
        ``np.asarray`` takes. NaN, infinite and masked pixels count as outside `roi`. A Dask array
        is fitted at once and solved lazily, by blocks: see `gpuseg.chunked.ChunkedResult`.
    model : str or object
        ``"auto"``, ``"local_contrast"``, ``"bhattacharyya"``, ``"log_likelihood"``,
        ``"ambiguous_regions"``, ``"local_gaussian"``, ``"region_competition"``, ``"chan_vese"``,
        ``"guided"``, a model object, a `Fit`, or any object with a method ``force(image, mask, xp)``.
    init : array of bool, optional
        A rough guess of the object. By default a start is found automatically.
    box : sequence of int, optional
        ``(*starts, *stops)`` in array order, as ``regionprops`` gives it. Nothing outside is object.
    seeds : array of int, optional
        1 for object, 2 for background, 0 for unknown. Seeds are binding.
    roi : array of bool, optional
        Other pixels enter no statistic and are never object.
    connected : bool
        Keep to the structures that `init`, the object `seeds` or else the centre of `box` touch.
    foreground : {"auto", "bright", "dark"}
        Which side is the object when no hint says. ``"auto"`` takes the one that holds less of the border,
        or between sides of like size the more convex and textured one.
    channel_axis : int, None or "auto"
        ``"auto"`` takes a last axis of length 1 to 4 for channels. None makes every axis spatial.
    spacing : sequence of float, optional
        The pixel size along each spatial axis. Only its ratios affect the mask.
    smoothness : float
        Multiplies the price of the boundary, which scales itself to the image. 0 turns smoothing off.
    solver : {"convex", "level_set"} or object
        How the boundary moves.
    max_iter : int, optional
        A cap on outer iterations, besides the solver's own.
    callback : callable, optional
        Gets a `State` after each outer iteration. A true return value stops the run.
    progress : bool
        Count the outer iterations on standard error.
    backend : {"auto", "cuda", "native", "numpy"}
        ``"auto"`` takes ``GPUSEG_BACKEND`` if that is set, and else the fastest that works.

    Returns
    -------
    Result
        Its ``mask`` is the same kind of array as `image`, on the same device.

    Raises
    ------
    ValueError, TypeError
        For a bad argument, before any work is done.

    Examples
    --------
    >>> import gpuseg
    >>> image, truth = gpuseg.datasets.invisible_object()
    >>> result = gpuseg.segment(image)
    >>> bool((result.mask == truth).mean() > 0.98)
    True
    """
    settings = check_settings(
        model,
        solver=solver,
        smoothness=smoothness,
        connected=connected,
        max_iter=max_iter,
        callback=callback,
        backend=backend,
    )
    hints = {"init": init, "box": box, "seeds": seeds, "roi": roi}
    described: dict[str, Any] = {"foreground": foreground, "channel_axis": channel_axis, "spacing": spacing}
    if is_chunked(image):
        from ..chunked.segmentation import segment_chunked

        return segment_chunked(image, settings, backend, progress, **hints, **described)
    inputs = check_inputs(image, settings.backend, **hints, **described)
    if not progress:
        return solve(inputs, settings)
    with _progress_bar() as show:
        return solve(inputs, settings, show)


def solve(inputs: Inputs, settings: Settings, *observers: Observer) -> Result:
    """Segment checked inputs."""
    with settings.backend.device_of(inputs.original):
        problem = load(inputs, settings.backend, settings.intensities)
        if not isinstance(settings.model, Custom):
            problem.picture.release_raw()
        with problem.picture:
            return result_of(inputs, find_answer(problem, settings, observers))


def result_of(inputs: Inputs, answer: Answer) -> Result:
    backend, frame = answer.problem.backend, answer.problem.picture.frame
    return Result(
        mask=frame.give_back(frame.whole(answer.mask)),
        model=as_given(answer.model),
        backend=backend.name,
        history=answer.history,
        reason=answer.reason,
        confidence=answer.overall_confidence,
        spacing=frame.spacing,
        _backend=handle(backend),
        _source=Source.copied_from(inputs, frame.window),
    )


@contextmanager
def _progress_bar() -> Iterator[Observer]:
    from tqdm.auto import tqdm

    with tqdm(desc="segmenting", unit=" iterations") as bar:

        def show(state: State) -> None:
            bar.set_postfix(cell=state.cell, changed=state.changed, refresh=False)
            bar.update()

        yield show
