"""What a partition into regions gives back."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray
from ..caching import lazy
from ..checks import check_integer
from ..image.arrays import readable
from ..regions.fit import RegionFit
from .result import Result
from .source import Source


@dataclass(frozen=True, eq=False)
class Partition:
    """An image divided into regions. ``len`` counts them.

    Attributes
    ----------
    labels : array of uint8
        From 1 for the darkest region, or the seeds' own numbers; 0 outside ``roi`` and where the image
        is missing. It is the same kind of array as the image, on the same device.
    fit : RegionFit
        The regions' statistics. Pass it as ``regions`` to judge other images by them.
    confidence : float
        From 0 to 1. Under 0.5, two of the regions shade into each other: look at them. NaN if a fit
        was given.
    backend : str
        The name of the backend that was used.
    spacing : tuple of float
        The pixel size along each axis, as given.
    """

    labels: Any = field(repr=False)
    fit: RegionFit
    confidence: float
    backend: str
    spacing: tuple[float, ...] = field(repr=False)
    _backend: str | Backend = field(repr=False)
    _source: Source = field(repr=False)

    _result_type: ClassVar[type[Result]] = Result

    def __len__(self) -> int:
        return len(self.fit)

    @lazy
    def fractions(self) -> HostArray:
        """Each region's share of the pixels that have one. Region ``k`` is at index ``k - 1``."""
        sizes = self._sizes()
        return sizes / max(sizes.sum(), 1)

    def region(self, number: int) -> Result:
        """One region against all the rest, with its own ``phi``, ``surface()`` and ``objects()``."""
        check_integer("number", number, 1, len(self))
        return self._result_type(
            self.labels == number,
            self.fit,
            self.backend,
            (),
            "rested",
            self.confidence,
            self.spacing,
            self._backend,
            self._source,
        )

    def _sizes(self) -> HostArray:
        backend = select_backend(self._backend)
        with backend.device_of(self.labels):
            labels = readable(self.labels, "labels", backend)
            return np.array([int((labels == number).sum()) for number in range(1, len(self) + 1)])
