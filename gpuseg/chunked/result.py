"""The result for a Dask array."""

import math
from functools import partial
from typing import Any, NoReturn

import dask.array as da
import numpy as np

from ..backends import select_backend
from ..backends.protocol import HostArray
from ..checks import check_positive
from ..results.boundaries import CELL, REACH, boundary_levels, distance_to_zero
from ..results.result import Result
from ..results.source import Source
from .blocks import in_whole_image
from .halos import Place, map_with_halo
from .objects import find_objects
from .tables import ChunkedObjects


class ChunkedResult(Result):
    """A `Result` whose ``mask`` is a lazy Dask array.

    Its ``model`` is the `Fit` that every block is judged by, if there is an object, and its
    ``backend`` the one that made the fit. Its ``history`` is empty: no block has been solved yet.
    Its ``confidence`` is that of the fit, or NaN if a `Fit` was given.
    """

    @property
    def phi(self) -> NoReturn:
        """Refused, since the nearest boundary may be any number of blocks away. See `phi_within`."""
        raise ValueError("phi cannot be computed by blocks; use phi_within(distance) for a band of it")

    def phi_within(self, distance: float) -> da.Array:
        """The signed distance to the boundary, negative inside, clipped to a band.

        Parameters
        ----------
        distance : float
            Half the width of the band, in the units of ``spacing``.

        Returns
        -------
        dask.array.Array
            Float32, lazy, and the ``phi`` of the whole image clipped to ``±distance``.
        """
        check_positive("distance", distance)
        # In whole cells, so that a block's are those of the whole image.
        halo = tuple(CELL * math.ceil(distance / step / CELL) + REACH for step in self.spacing)
        window, sides = self._source.window, self.mask.chunksize
        channels = [in_whole_image(each, window, self.mask.shape, sides) for each in self._source.pixels]
        layers = [self.mask, da.stack(channels)]
        clipped = partial(_clipped_distance, distance, self.spacing, self._backend)
        return map_with_halo(clipped, layers, sides, halo, np.float32)

    def surface(self) -> NoReturn:
        """Refused, since a mesh is not bounded by the size of a block."""
        raise ValueError(
            "surface() cannot be traced by blocks; use marching_cubes on a part of phi_within(2)"
        )

    def _find_objects(self, split: bool, min_size: float | None) -> ChunkedObjects:
        return find_objects(self.mask, self._source, self.spacing, self._backend, split, min_size)

    def contours(self) -> NoReturn:
        """Refused, since a curve may run through any number of blocks."""
        raise ValueError(
            "contours() cannot be traced by blocks; use find_contours on a computed part of mask"
        )


def _clipped_distance(
    limit: float, spacing: tuple[float, ...], name: Any, place: Place, mask: HostArray, image: HostArray
) -> HostArray:
    if mask.all() or not mask.any():
        return np.where(mask[place.core], np.float32(-limit), np.float32(limit))
    backend = select_backend(name)
    mask = backend.asarray(mask)
    levels = boundary_levels(Source(image, (), True).picture(backend, spacing), mask)
    return backend.to_host(distance_to_zero(backend, levels, mask, spacing))[place.core].clip(-limit, limit)
