"""Fitting Gaussians, and the forces that follow from them."""

from typing import Protocol

from .arrays import Array


class GaussianOperations(Protocol):
    """A Gaussian is a float64 row: its mean, the inverse of its covariance's Cholesky factor
    row by row, and the log of its peak density. Images have at most 8 channels.
    """

    def fit_gaussians(self, moments: Array, ridge: float, means_only: bool) -> Array:
        """Both sides' Gaussians, with `ridge` added to the variances, or with identity covariances."""

    def log_ratio(self, image: Array, gaussians: Array, limit: float) -> Array:
        """The force ``log P_out - log P_in``, clipped to ``+-limit``. Of one Gaussian, its ``log P``."""

    def ambiguous_region(self, image: Array, labels: Array, gaussians: Array, log_drop: float) -> Array:
        """The mask ``|P_in - P_out| < zeta``, where zeta is the lower peak times ``exp(-log_drop)``."""

    def component_log_ratio(
        self, image: Array, mask: Array, region: Array, force: Array, ridge: float, min_pixels: int
    ) -> Array:
        """`force`, but on each component of `region` the log ratio of Gaussians fitted to it alone.

        Components with fewer than `min_pixels` on a side keep `force`. The image's mean
        square must be of order one.
        """
