"""What a run gives back, at its end and along the way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Array, Backend, HostArray
from ..engine.energy import Evidence, written_out
from ..image.arrays import readable, upload
from ..image.problem import Frame
from ..ops import signed_distance

Reason: TypeAlias = Literal["rested", "no object", "hint only", "cycle", "max_iter", "callback"]


class Iteration(NamedTuple):
    """One outer iteration in `Result.history`."""

    energy: float
    """Force plus boundary, in pixel faces. The force is refitted each time, so this can rise."""
    changed: int
    """Pixels that changed side."""
    cell: int
    """The side, in pixels, of the cells that it moved."""


@dataclass(frozen=True, eq=False)
class State:
    """What a callback gets after each outer iteration. An array is copied out only when it is read.

    Attributes
    ----------
    n_iter : int
        Outer iterations so far, counting this one.
    energy, changed, cell
        As in `Iteration`.
    """

    n_iter: int
    energy: float
    changed: int
    cell: int
    _frame: Frame = field(repr=False)
    _mask: Array = field(repr=False)
    _evidence: Evidence = field(repr=False)

    @cached_property
    def mask(self) -> Any:
        """The object after this iteration."""
        return self._layer(self._mask)

    @cached_property
    def force(self) -> Any:
        """The model's force that led to it, negative inside."""
        return self._layer(written_out(self._evidence.force))

    @cached_property
    def ambiguous_region(self) -> Any:
        """Where `AmbiguousRegions` fitted local Gaussians. None for other models."""
        region = self._evidence.ambiguous_region
        return None if region is None else self._layer(region)

    @cached_property
    def densities(self) -> Any:
        """``(2, bins)``: the inside and outside densities behind the force. None for Gaussian models."""
        densities = self._evidence.densities
        return None if densities is None else self._frame.give_back(densities.copy())

    def _layer(self, part: Array) -> Any:
        with self._frame.backend.device_of(part):
            return self._frame.give_back(self._frame.whole(part.copy()))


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
    spacing : tuple of float
        The pixel size along each axis, as given.
    """

    mask: Any = field(repr=False)
    model: Any
    backend: str
    history: tuple[Iteration, ...] = field(repr=False)
    reason: Reason
    spacing: tuple[float, ...] = field(repr=False)
    _backend: str | Backend = field(repr=False)

    @property
    def n_iter(self) -> int:
        """The number of outer iterations."""
        return len(self.history)

    @property
    def converged(self) -> bool:
        """Whether the run came to an answer by itself."""
        return self.reason in ("rested", "no object")

    @cached_property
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
