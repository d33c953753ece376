"""Reading and checking frames, one at a time."""

import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..backends.protocol import Backend
from ..image.arrays import is_chunked
from ..image.inputs import Inputs, check_inputs

MOST_READ = 1 << 24
"""Values at one time, unless a single frame has more."""


def is_lazy(frames: Any) -> bool:
    """Whether it is an array that reads a frame when asked, as those of Dask, Zarr and HDF5 do."""
    if isinstance(frames, np.ndarray):
        return isinstance(frames, np.memmap)
    return hasattr(frames, "shape") and hasattr(frames, "__getitem__") and not hasattr(frames, "__dlpack__")


def check_frames(frames: Any) -> None:
    if isinstance(frames, str | bytes) or not (isinstance(frames, Iterable) or hasattr(frames, "shape")):
        raise TypeError(f"frames must be an array or an iterable of arrays, not {frames!r}")
    if hasattr(frames, "shape") and len(frames.shape) < 3:
        raise ValueError(
            f"frames has shape {tuple(frames.shape)}, but a series has time first and then 2 or 3 spatial "
            "dimensions; give one image to segment"
        )


def read_frames(frames: Any, backend: Backend, described: dict[str, Any]) -> Iterator[Inputs]:
    """Each with the hints that were `described`, whether or not they will be used."""
    first = None
    for index, frame in enumerate(each_frame(frames)):
        with naming_frame(index):
            if first is not None and (shape := tuple(np.shape(frame))) != first:
                raise ValueError(f"its shape is {shape}, but that of frame 0 is {first}")
            inputs = check_inputs(frame, backend, **described)
        first = tuple(inputs.image.shape)
        yield inputs
    if first is None:
        raise ValueError("frames is empty")


def each_frame(frames: Any) -> Iterator[Any]:
    """In memory. A failure to read one names it."""
    reader, end = _each(frames), object()
    for index in itertools.count():
        with naming_frame(index):
            if (frame := in_memory(next(reader, end))) is end:
                return
        yield frame


def _each(frames: Any) -> Iterator[Any]:
    if not is_lazy(frames):
        # The array API promises no iteration.
        is_array = hasattr(frames, "__dlpack__")
        yield from (frames[index, ...] for index in range(frames.shape[0])) if is_array else frames
        return
    # Frames that are stored together are read together, or each would decode all of them.
    chunk = getattr(frames, "chunksize", None) or getattr(frames, "chunks", None)
    together = chunk[0] if isinstance(chunk, tuple) and isinstance(chunk[0], int) else 1
    step = min(together, MOST_READ // max(math.prod(frames.shape[1:]), 1)) or 1
    for start in range(0, frames.shape[0], step):
        yield from [frames[start]] if step == 1 else in_memory(frames[start : start + step])


def in_memory(frame: Any) -> Any:
    return frame.compute() if is_chunked(frame) else frame


@contextmanager
def naming_frame(index: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if type(error) in (ValueError, TypeError):
            error.args = (f"frame {index}: {error}",)
        else:
            error.add_note(f"This concerns frame {index}.")
        raise
