"""An image and its hints, either as Dask arrays or as a piece of them in memory."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..backends.protocol import HostArray, Label


class Layers(NamedTuple):
    """Arrays whose last axes are the same spatial ones. Dask computes a named tuple field by field."""

    image: Any
    """Channels first, even if there is only one."""
    roi: Any = None
    seeds: Any = None
    init: Any = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.image.shape[1:])

    def map(self, function: Callable[[Any], Any]) -> "Layers":
        return Layers(*(None if layer is None else function(layer) for layer in self))

    def counted(self) -> HostArray:
        """The pixels that enter statistics."""
        finite = np.isfinite(self.image).all(axis=0)
        return finite if self.roi is None else finite & self.roi

    def marks(self) -> dict[str, HostArray]:
        """The kinds of pixel that a sample must hold some of, if the image does."""
        marks = dict.fromkeys(("counted", "allowed"), self.counted())
        if self.seeds is not None:
            marks["object"] = marks["counted"] & (self.seeds == Label.OBJECT)
            marks["background"] = marks["counted"] & (self.seeds == Label.BACKGROUND)
            marks["allowed"] = marks["counted"] & ~marks["background"]
        if self.init is not None:
            marks["init"] = marks["allowed"] & self.init
            marks["beyond init"] = marks["counted"] & ~marks["init"]
        return marks
