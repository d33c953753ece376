"""What a segmentation gives back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ..backends import select_backend
from ..backends.protocol import Array, Backend, HostArray
from ..caching import lazy
from ..checks import check_choice, check_number
from ..engine.progress import Iteration, Reason
from ..image.arrays import readable, returner, upload
from ..image.picture import Frame
from .boundaries import boundary_levels, curves_at_zero, distance_to_zero, mesh_at_zero
from .numbering import find_parts, labels_for, renumbered
from .objects import Objects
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
        From 0 to 1. Under 0.5, look at the mask before you trust it: its outline may be poor, or the
        other side may be the object.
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
        """The signed distance to the boundary in the units of ``spacing``, negative on ``mask``.

        The boundary runs between the pixels, where the image puts the edge. With none, phi is infinite.
        """
        with self._working() as (backend, frame):
            mask = self._mask_in(frame)
            levels = self._levels(frame, mask)
            return frame.give_back(distance_to_zero(backend, levels, frame.whole(mask), self.spacing))

    def contours(self) -> list[HostArray]:
        """The boundary in a 2D image, as curves of sub-pixel ``(row, column)`` coordinates.

        A curve is closed, with its first point repeated, unless it meets the image's border.
        """
        if self.mask.ndim != 2:
            raise ValueError("contours() needs a 2D image; for a volume, use surface()")
        with self._working() as (backend, frame):
            return curves_at_zero(backend.to_host(self._levels(frame, self._mask_in(frame))))

    def surface(self) -> tuple[HostArray, HostArray]:
        """The boundary in a volume, as a mesh that is open only where it meets the volume's border.

        Returns
        -------
        vertices : array of shape (n, 3)
            In array order and in the units of ``spacing``, from the centre of the first voxel.
        faces : array of shape (m, 3)
            Each triangle's vertices, anticlockwise as seen from outside.
        """
        if self.mask.ndim != 3:
            raise ValueError("surface() needs a volume; for a 2D image, use contours()")
        with self._working() as (backend, frame):
            return mesh_at_zero(backend.to_host(self._levels(frame, self._mask_in(frame))), self.spacing)

    def objects(self, split: bool = True, min_size: float | None = None) -> Objects:
        """Number the separate objects.

        Parameters
        ----------
        split : bool
            Part objects that touch, at the neck between them. False gives the connected pieces, in
            which pixels that share a corner are connected.
        min_size : float, optional
            The least area or volume to keep, in the units of ``spacing``. 0 keeps all. By default,
            what is under 0.3 of the typical object's diameter is dropped as dust.

        Examples
        --------
        >>> import numpy as np, gpuseg
        >>> rows, columns = np.indices((40, 70))
        >>> pair = np.hypot(rows - 20, abs(columns - 35) - 12) < 14
        >>> result = gpuseg.segment(pair)
        >>> len(result.objects()), len(result.objects(split=False))
        (2, 1)
        """
        check_choice("split", split, (True, False))
        if min_size is not None:
            check_number("min_size", min_size)
        return self._find_objects(split, min_size)

    def _find_objects(self, split: bool, min_size: float | None) -> Objects:
        with self._working() as (backend, frame):
            parts = find_parts(backend, self._mask_in(frame), self._source, self.spacing, split)
            labels = labels_for(parts.bodies, parts.owners, min_size, frame.shape, self.spacing)
            numbers = frame.give_back(frame.whole(renumbered(backend, parts.numbers, labels)))
        return Objects(numbers, self.spacing, int(labels.max(initial=0)), self._backend, self._source)

    @contextmanager
    def _working(self) -> Iterator[tuple[Backend, Frame]]:
        backend, window = select_backend(self._backend), self._source.window
        with backend.device_of(self.mask):
            yield (
                backend,
                Frame(backend, tuple(self.mask.shape), window, self.spacing, returner(self.mask, backend)),
            )

    def _mask_in(self, frame: Frame) -> Array:
        return upload(readable(self.mask, "mask", frame.backend)[frame.window], frame.backend, bool)

    def _levels(self, frame: Frame, mask: Array) -> Array:
        if not mask.any():
            return frame.backend.xp.full(frame.shape, 0.5, "float32")
        return frame.whole(boundary_levels(self._source.picture(frame.backend, self.spacing), mask), 0.5)

    def _repr_html_(self) -> str:
        from ..plot.notebook import result_html

        return result_html(self)
