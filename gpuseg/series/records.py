"""What is kept of each frame's result: its mask, and a way back to its pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray
from ..caching import lazy
from ..image.arrays import returner
from ..image.hints import Window
from ..image.inputs import check_inputs
from ..image.layout import ChannelAxis
from ..results.result import Result
from ..results.source import Source
from .frames import in_memory, is_lazy
from .packing import Packed, Spool, on_host


class Record(NamedTuple):
    bare: Result
    """Without its mask and its pixels."""
    mask: Packed
    read: Callable[[], Source]


class Recorder:
    """A lazy array can be read again. Other frames are copied to disk, since their owner may reuse them."""

    def __init__(self, frames: Any, channel_axis: ChannelAxis) -> None:
        self.frames, self.channel_axis = frames, channel_axis
        self.spool = None if is_lazy(frames) else Spool()

    def record(self, index: int, result: Result) -> Record:
        source, backend = result._source, result._backend
        if self.spool is None:
            read = partial(_reread, self.frames, index, self.channel_axis, source.window, backend)
        else:
            arrays = {"pixels": source.pixels, "missing": source.missing}
            places = {
                name: self.spool.add(on_host(array, backend))
                for name, array in arrays.items()
                if array is not None
            }
            read = partial(_unspooled, self.spool, places, replace(source, pixels=None, missing=None))
        bare = replace(result, mask=None, _source=cast(Source, None))
        return Record(bare, Packed.of(on_host(result.mask, backend)), read)


@dataclass(frozen=True, eq=False)
class Kind:
    """The kind of array that the caller gave, and its device."""

    example: Any
    backend: str | Backend
    is_chunked: bool

    def stack(self, layers: Sequence[Packed]) -> Any:
        """Along a new first axis. A Dask array has a chunk for each."""
        shape, dtype = layers[0].shape, layers[0].dtype
        if self.is_chunked:
            import dask.array as da
            from dask.delayed import delayed

            return da.stack([da.from_delayed(delayed(layer.unpack)(), shape, dtype) for layer in layers])
        stack = np.empty((len(layers), *shape), dtype)
        for index, layer in enumerate(layers):
            stack[index] = layer.unpack()
        return self.give(stack)

    def give(self, array: HostArray) -> Any:
        backend = select_backend(self.backend)
        with backend.device_of(self.example):
            give_back = returner(self.example, backend)
            return array if give_back == backend.to_host else give_back(backend.asarray(array))


def restored(record: Record, kind: Kind) -> Result:
    source = cast(Source, _DeferredSource(record.read))
    return replace(record.bare, mask=kind.give(record.mask.unpack()), _source=source)


class _DeferredSource:
    """Most uses of a result need no pixels, so they are read at the first that does."""

    def __init__(self, read: Callable[[], Source]) -> None:
        self._read = read

    @lazy
    def _source(self) -> Source:
        return self._read()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return replace, (self._source,)


def _reread(
    frames: Any, index: int, channel_axis: ChannelAxis, window: Window, backend: str | Backend
) -> Source:
    inputs = check_inputs(in_memory(frames[index]), select_backend(backend), channel_axis=channel_axis)
    return Source.copied_from(inputs, window)


def _unspooled(spool: Spool, places: dict[str, int], bare: Source) -> Source:
    arrays: dict[str, Any] = {name: spool[place] for name, place in places.items()}
    return replace(bare, **arrays)
