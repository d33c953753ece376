"""Frames over time: `segment_series` and `stream_series`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np

from ..backends import handle
from ..backends.protocol import HostArray
from ..caching import lazy
from ..checks import check_choice, check_integer, check_number
from ..engine.settings import Settings, check_settings, split_options
from ..image.arrays import is_chunked, returner
from ..models import Bhattacharyya, Model, UserModel
from ..models.custom import as_given
from ..results.result import Result
from ..results.source import Source
from ..series.following import Follower
from ..series.frames import check_frames, naming_frame, read_frames
from ..series.records import Kind, Record, Recorder, restored
from ..series.tracks import Tracks, track


class Series(Sequence[Result]):
    """A `Result` for each frame, in order. It holds compressed masks, and no pixels."""

    def __init__(self, records: list[Record], kind: Kind) -> None:
        self._records, self._kind = records, kind

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> "Series": ...
    def __getitem__(self, index: int | slice) -> "Result | Series":
        if not isinstance(index, slice):
            return restored(self._records[index], self._kind)
        if not (records := self._records[index]):
            raise ValueError(f"{index} holds none of the {len(self)} frames")
        return Series(records, self._kind)

    def __repr__(self) -> str:
        return f"<Series of {len(self)} frames>"

    @lazy
    def mask(self) -> Any:
        """The masks, with time first, as the frames' kind of array."""
        return self._kind.stack([record.mask for record in self._records])

    @property
    def model(self) -> Any:
        """The model of the whole series."""
        return self._records[-1].bare.model

    @property
    def confidence(self) -> HostArray:
        """That of each frame."""
        return np.array([record.bare.confidence for record in self._records])

    def objects(self, split: bool = True, min_size: float | None = None, *, gap: int = 3) -> Tracks:
        """Number the objects, each with one label for as long as it lasts.

        A division ends a label and begins two, whose ``parent`` it is.

        Parameters
        ----------
        split, min_size
            As for `Result.objects`. With `split`, objects that were apart also stay apart when they touch.
        gap : int
            For how many frames an object may be missing and keep its label. Empty frames do not count.
        """
        check_choice("split", split, (True, False))
        check_integer("gap", gap, 0)
        if min_size is not None:
            check_number("min_size", min_size)
        return track(self._records, self._kind, split, min_size, gap)


def segment_series(
    frames: Any, model: str | Model | UserModel = "auto", *, progress: bool = False, **options: Any
) -> Series:
    """Segment a time-lapse or a video with one model and one side, each frame starting from those before.

    Parameters
    ----------
    frames : array with time first, or iterable of arrays
        All of one shape, each an image as `segment` takes it. They are read one at a time, so a Dask or
        Zarr array or a generator may be of any length. A constant or all-NaN frame gets an empty mask.
    model : str or object
        As for `segment`. The first frame that shows an object settles the model and the side, whose
        statistics then follow the light and the bleaching. A `Fit` is applied as it is.
    progress : bool
        Count the frames on standard error.
    **options
        Those of `segment`, which describe one frame. ``init``, ``box`` and ``seeds`` speak of frame 0, and
        what they mark is followed. ``roi`` holds for every frame.

    Returns
    -------
    Series
        A sequence of `Result`, whose ``mask`` stacks theirs, and whose ``objects()`` are tracked.

    Examples
    --------
    >>> import numpy as np, gpuseg
    >>> distance = np.hypot(*np.mgrid[-32:32, -32:32])
    >>> noise = np.random.default_rng(0).normal(0, 0.1, (4, 64, 64))
    >>> series = gpuseg.segment_series([distance < radius for radius in (0, 12, 24, 36)] + noise)
    >>> series.mask.mean((1, 2)).round(1).tolist()
    [0.0, 0.1, 0.4, 0.9]
    """
    results = _stream("segment_series", frames, model, options)
    if progress:
        from tqdm.auto import tqdm

        total = frames.shape[0] if hasattr(frames, "shape") else getattr(frames, "__len__", lambda: None)()
        results = tqdm(results, desc="segmenting", total=total, unit=" frames")
    recorder, records = Recorder(frames, options.get("channel_axis", "auto")), []
    for index, result in enumerate(results):
        records.append(recorder.record(index, result))
    for index, record in enumerate(records):
        if record.bare.reason == "no object":  # The model may have been chosen later.
            records[index] = record._replace(bare=replace(record.bare, model=result.model))
    return Series(records, Kind(result.mask, result._backend, is_chunked(frames)))


def stream_series(frames: Any, model: str | Model | UserModel = "auto", **options: Any) -> Iterator[Result]:
    """As `segment_series`, but yield each frame's `Result` as soon as it is made, and keep none.

    A frame is segmented only when its result is asked for, so this suits a camera, and to stop is to cancel.
    """
    return _stream("stream_series", frames, model, options)


def _stream(name: str, frames: Any, model: Any, options: dict[str, Any]) -> Iterator[Result]:
    """The arguments are checked at once, and not at the first frame."""
    of_run, described = split_options(name, options)
    settings = check_settings(model, **of_run)
    check_frames(frames)
    return _results(frames, settings, described)


def _results(frames: Any, settings: Settings, described: dict[str, Any]) -> Iterator[Result]:
    backend, follower = settings.backend, Follower(settings)
    for index, inputs in enumerate(read_frames(frames, backend, described)):
        with naming_frame(index), backend.device_of(inputs.original):
            seen, window = follower.advance(inputs)
            model = follower.model or Bhattacharyya()
            result = Result(
                mask=returner(inputs.original, backend)(seen.mask.copy()),
                model=as_given(model),
                backend=backend.name,
                history=seen.history,
                reason=seen.reason,
                confidence=seen.confidence,
                spacing=inputs.spacing,
                _backend=handle(backend),
                _source=Source.copied_from(inputs, window),
            )
        yield result
