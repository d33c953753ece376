"""Keeping an array for each frame in little memory: masks and labels compressed, and pixels on disk."""

import tempfile
import weakref
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray
from ..image.arrays import readable, upload


class Packed(NamedTuple):
    """A mask or labels."""

    data: bytes
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @classmethod
    def of(cls, layer: HostArray) -> Self:
        values = np.packbits(layer) if layer.dtype == bool else np.ascontiguousarray(layer)
        return cls(zlib.compress(values.data, 1), layer.shape, layer.dtype)

    def unpack(self) -> HostArray:
        values = np.frombuffer(bytearray(zlib.decompress(self.data)), np.uint8)
        if self.dtype == bool:
            values = np.unpackbits(values, count=int(np.prod(self.shape)))
        return values.view(self.dtype).reshape(self.shape)


def on_host(array: Any, backend: str | Backend) -> HostArray:
    """Any kind of array that a caller gives or gets."""
    backend = select_backend(backend)
    with backend.device_of(array):
        array = readable(array, "array", backend)
        return array if isinstance(array, np.ndarray) else backend.to_host(upload(array, backend))


class Spool:
    """Arrays in a temporary file, which goes when this does."""

    def __init__(self, arrays: Iterable[HostArray] = ()) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: list[tuple[np.dtype[Any], int, tuple[int, ...]]] = []
        weakref.finalize(self, self._file.close)
        for array in arrays:
            self.add(array)

    def add(self, array: HostArray) -> int:
        """Returns its index."""
        self._places.append((array.dtype, self._file.seek(0, 2), array.shape))
        self._file.write(np.ascontiguousarray(array).data)
        self._file.flush()
        return len(self._places) - 1

    def __getitem__(self, index: int) -> HostArray:
        dtype, offset, shape = self._places[index]
        return np.array(np.memmap(self._file, dtype, "r", offset, shape))

    def __reduce__(self) -> tuple[type[Self], tuple[list[HostArray]]]:
        return type(self), ([self[index] for index in range(len(self._places))],)
