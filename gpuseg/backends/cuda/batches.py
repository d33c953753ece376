"""The CUDA backend on several images at once: the same launches, with a row of blocks for each image."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..per_image import PerImage
from ..protocol import Array, HostArray
from .backend import CudaBackend
from .batch_arrays import BatchArray, BatchNamespace
from .launcher import DeviceLaunch


class _BatchLauncher:
    def __init__(self, launch: DeviceLaunch, count: int) -> None:
        self.driver, self.xp, self.scratch = launch.driver, launch.xp, launch.scratch
        self._launch, self._count = launch, count

    def __call__(self, name: str, *arguments: Any, threads: int, batch: int = 1) -> None:
        self._launch(name, *map(self._shown, arguments), threads=threads, batch=batch * self._count)

    def _shown(self, argument: Any) -> Any:
        if isinstance(argument, BatchArray) and argument.count == self._count:
            return argument.images
        if isinstance(argument, BatchArray | self.xp.ndarray):
            raise TypeError(f"expected an array of a batch of {self._count} images")
        return argument


class CudaBatchBackend(CudaBackend):
    """Implements `gpuseg.backends.protocol.BatchBackend`."""

    def __init__(self, single: CudaBackend, count: int) -> None:
        super().__init__(_BatchLauncher(single.launch, count))
        self._single, self._count = single, count

    @property
    def xp(self) -> Any:
        return BatchNamespace(self._single.xp, self._count)

    def batched(self, count: int) -> None:
        return None

    def hide_images(self, array: Array) -> Array:
        if len(array) != self._count or not array.flags.c_contiguous:
            raise ValueError(f"expected a C-contiguous array of {self._count} images, not {array.shape}")
        return BatchArray(array)

    def show_images(self, array: Array) -> Array:
        return array.images

    def choose(self, flags: HostArray, if_true: Array, if_false: Array) -> Array:
        chosen = self._upload(if_true, np.asarray(flags).view(PerImage), np.bool_).reshape([1] * if_true.ndim)
        with self.device_of(if_true):
            return BatchArray(self._single.xp.where(chosen.images, if_true.images, if_false.images))

    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        return self._single.device_of(array.images if isinstance(array, BatchArray) else array)

    def asarray(self, array: Any) -> Array:
        if isinstance(array, BatchArray):
            return array
        if isinstance(array, np.ndarray):
            return self.hide_images(self._single.asarray(self._for_each_image(array)))
        shared, xp = self._single.asarray(array), self._single.xp
        with self.device_of(shared):
            return BatchArray(xp.ascontiguousarray(xp.broadcast_to(shared, (self._count, *shared.shape))))

    def to_host(self, array: Array) -> HostArray:
        return self._single.to_host(array.images).view(PerImage)

    def _empty(self, beside: Array, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array:
        return BatchArray(super()._empty(beside, (self._count, *shape), dtype))

    def _zeros(self, beside: Array, shape: Sequence[int], dtype: DTypeLike) -> Array:
        return BatchArray(super()._zeros(beside, (self._count, *shape), dtype))

    def _upload(self, beside: Array, host: ArrayLike, dtype: DTypeLike = np.float32) -> Array:
        return self.hide_images(super()._upload(beside, self._for_each_image(host), dtype))

    def _scratch(self, beside: Array) -> Array:
        return BatchArray(self.launch.scratch(beside.device.id, self._count)[: self._count])

    def _for_each_image(self, host: ArrayLike) -> HostArray:
        if isinstance(host, PerImage):
            return np.asarray(host)
        return np.broadcast_to(host, (self._count, *np.shape(host)))
