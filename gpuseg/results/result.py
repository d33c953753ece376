"""What a segmentation gives back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray
from ..caching import lazy
from ..engine.progress import Iteration, Reason
from ..image.arrays import readable, upload
from ..ops import signed_distance
from .source import Source


@dataclass(frozen=True, eq=False)
class Result:
    """A segmentation.

    Attributes
    ----------
    mask : array of bool
        The object. It has the image's spatial shape, and is the same kind of array on the same device.
    model : object
        The model that was used. Passing it back with the same arguments gives the same mask.
    backend : str
        The name of the backend that was used.
    history : tuple of Iteration
        The energy and the changed pixels of each outer iteration.
    reason : str
        Why the run ended: the boundary ``"rested"``; there was ``"no object"``; nothing in the
        image supported the box or seeds, so the mask is the ``"hint only"``; the masks ran in a
        ``"cycle"``; or ``"max_iter"`` or the ``"callback"`` stopped it.
    confidence : float
        From 0 to 1. Under 0.5, look at the mask before you trust it.
    spacing : tuple of float
        The pixel size along each axis, as given.
    """

    mask: Any = field(repr=False)
    model: Any
    backend: str
    history: tuple[Iteration, ...] = field(repr=False)
    reason: Reason
    confidence: float
    spacing: tuple[float, ...] = field(repr=False)
    _backend: str | Backend = field(repr=False)
    _source: Source = field(repr=False)

    @property
    def n_iter(self) -> int:
        """The number of outer iterations."""
        return len(self.history)

    @property
    def converged(self) -> bool:
        """Whether the run came to an answer by itself."""
        return self.reason in ("rested", "no object")

    @lazy
    def phi(self) -> Any:
        """The signed distance to the boundary in the units of ``spacing``, negative inside.

        The boundary runs half a pixel from the centres beside it. With no boundary, phi is infinite.
        """
        return signed_distance(self.mask, spacing=self.spacing, backend=self._backend)

    def contours(self) -> list[HostArray]:
        """The boundary of a 2D mask, as curves of sub-pixel ``(row, column)`` coordinates.

        A curve is closed, with its first point repeated, unless it meets the image's border.
        """
        from skimage.filters import gaussian
        from skimage.measure import find_contours

        if self.mask.ndim != 2:
            raise ValueError("contours() needs a 2D image; for a surface, use skimage.measure.marching_cubes")
        backend = select_backend(self._backend)
        mask = backend.to_host(upload(readable(self.mask, "mask", backend), backend))
        if min(mask.shape) < 2:
            return []
        # A blur straightens the pixels' staircase, and the limits keep each pixel on its side.
        blurred = gaussian(mask, sigma=1)
        field = np.where(mask, np.maximum(blurred, 0.55), np.minimum(blurred, 0.45))
        return list(find_contours(field, 0.5, fully_connected="high"))

    def _repr_html_(self) -> str:
        from ..plot.notebook import result_html

        return result_html(self)
