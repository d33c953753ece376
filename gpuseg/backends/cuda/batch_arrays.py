"""Arrays that hold a batch and look like one image's. See `gpuseg.backends.protocol.BatchBackend`."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from ..per_image import Diverged
from ..protocol import Array


class _InStep:
    """Whatever a subclass does not provide sends the images their separate ways."""

    count: int

    def _diverge(self, *arguments: Any, **options: Any) -> NoReturn:
        raise Diverged(range(self.count))

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._diverge()


class BatchArray(_InStep, NDArrayOperatorsMixin):
    """Hides the first axis of the C-contiguous device array `images`."""

    def __init__(self, images: Array) -> None:
        self.images, self.count = images, len(images)
        self.shape: tuple[int, ...] = images.shape[1:]
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        self.dtype, self.device = images.dtype, images.device

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> "BatchArray":
        if key is None:
            return self.reshape(1, *self.shape)
        if not isinstance(key, int):
            self._diverge()
        part = self.images[:, key]
        return BatchArray(part if part.flags.c_contiguous else part.copy())

    def __invert__(self) -> "BatchArray":
        return BatchArray(~self.images)

    def reshape(self, *shape: Any) -> "BatchArray":
        lengths = shape[0] if len(shape) == 1 and isinstance(shape[0], Sequence) else shape
        return BatchArray(self.images.reshape(self.count, *lengths))

    def copy(self) -> "BatchArray":
        return BatchArray(self.images.copy())

    # The mixin sends every operator to __array_ufunc__.
    __array_ufunc__ = __array__ = __setitem__ = __iter__ = __bool__ = __int__ = __float__ = _InStep._diverge


class BatchNamespace(_InStep):
    """The little of the array module `xp` that works on a batch."""

    ndarray = BatchArray

    def __init__(self, xp: Any, count: int) -> None:
        self._xp, self.count = xp, count

    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = np.float64) -> BatchArray:
        lengths = shape if isinstance(shape, Sequence) else (shape,)
        return BatchArray(self._xp.zeros((self.count, *lengths), dtype))

    def concatenate(self, arrays: Sequence[BatchArray]) -> BatchArray:
        return BatchArray(self._xp.concatenate([array.images for array in arrays], axis=1))
