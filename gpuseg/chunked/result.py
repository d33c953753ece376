"""The result for a Dask array."""

import math
from functools import partial
from typing import Any, NoReturn

import dask.array as da
import numpy as np

from ..backends.protocol import HostArray
from ..checks import check_positive
from ..ops import signed_distance
from ..results.result import Result
from .halos import map_with_halo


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
            Float32, lazy, and equal to the whole mask's signed distance clipped to ``±distance``.
        """
        check_positive("distance", distance)
        halo = tuple(math.ceil(distance / step) + 1 for step in self.spacing)
        clipped = partial(_clipped_distance, distance, self.spacing, self._backend)
        return map_with_halo(clipped, [self.mask], self.mask.chunksize, halo, np.float32)

    def contours(self) -> NoReturn:
        """Refused, since a curve may run through any number of blocks."""
        raise ValueError(
            "contours() cannot be traced by blocks; use find_contours on a computed part of mask"
        )


def _clipped_distance(limit: float, spacing: tuple[float, ...], backend: Any, mask: HostArray) -> HostArray:
    return np.clip(signed_distance(mask, spacing=spacing, backend=backend), -limit, limit, dtype=np.float32)
