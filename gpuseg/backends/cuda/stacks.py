"""Launches that several images of one shape share. Kernels count them by ``blockIdx.y``."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..protocol import Array
from .backend import CudaBackend


class Stacked:
    """An array for each image, along the leading axis of `all`. Its shape and indices are those of one."""

    def __init__(self, arrays: Array) -> None:
        self.all, self.shape, self.dtype = arrays, arrays.shape[1:], arrays.dtype
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, index: int | None) -> "Stacked":
        return Stacked(self.all[:, index])

    def __neg__(self) -> "Stacked":
        return Stacked(-self.all)

    def __invert__(self) -> "Stacked":
        return Stacked(~self.all)

    def __and__(self, other: "Stacked") -> "Stacked":
        return Stacked(self.all & other.all)

    def __add__(self, value: float) -> "Stacked":
        return Stacked(self.all + value)

    def __mul__(self, value: float) -> "Stacked":
        return Stacked(self.all * value)

    def __gt__(self, value: float) -> "Stacked":
        return Stacked(self.all > value)

    def __ne__(self, value: object) -> Any:
        return Stacked(self.all != value)


class StackBackend(CudaBackend):
    """The operations, on `Stacked` arrays of the current device. What the host gives goes to every image."""

    def __init__(self, single: CudaBackend, images: int) -> None:
        self._single, self._images = single, images

    @property
    def xp(self) -> Any:
        return self._single.xp

    def launch(self, name: str, *arguments: Any, threads: int) -> None:  # type: ignore[override]
        whole = (each.all if isinstance(each, Stacked) else each for each in arguments)
        self._single.launch(name, *whole, threads=threads, batch=self._images)

    def asarray(self, array: Any) -> Array:
        return Stacked(self._single.asarray(np.broadcast_to(array, (self._images, *array.shape))))

    def _empty(self, beside: Array, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array:
        return Stacked(self.xp.empty((self._images, *shape), dtype))

    def _zeros(self, beside: Array, shape: Sequence[int], dtype: DTypeLike) -> Array:
        return Stacked(self.xp.zeros((self._images, *shape), dtype))

    def _upload(self, beside: Array, host: ArrayLike, dtype: DTypeLike = np.float32) -> Array:
        return self.asarray(np.asarray(host, dtype))

    def _scratch(self, beside: Array) -> Array:
        return self._single.launch.scratch(beside.all.device.id, self._images)
