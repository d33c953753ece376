"""From each side's moments to Gaussians."""

import numpy as np

from ..backends.protocol import Array, Backend, HostArray

RIDGE = 1e-4
"""Added to each variance, of an image whose total variance is one, so that none is singular."""


def mean_difference(moments: HostArray) -> HostArray:
    """The inside's mean less the outside's, for each channel."""
    means = moments[..., 0, 1:] / np.maximum(moments[..., 0, :1], 1)
    return means[..., 0, :] - means[..., 1, :]


def longest_pixel(backend: Backend, stack: Array) -> HostArray:
    """The first of the pixels whose squares have the greatest sum."""
    pixels = stack.reshape(len(stack), -1)
    return backend.to_host(pixels.take((pixels * pixels).sum(axis=0).argmax(), axis=1)).astype(float)


def log_drop(eta: float, channels: int) -> float:
    """How far a Gaussian's log density falls from its peak to the rim that encloses probability `eta`."""
    from scipy.special import gammaincinv

    return float(gammaincinv(channels / 2, eta))
