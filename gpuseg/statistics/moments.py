"""From each side's moments to Gaussians."""

import numpy as np

from ..backends.protocol import HostArray

RIDGE = 1e-4
"""Added to each variance, of an image whose total variance is one, so that none is singular."""


def mean_difference(moments: HostArray) -> HostArray:
    """The inside's mean less the outside's, for each channel."""
    means = moments[..., 0, 1:] / np.maximum(moments[..., 0, :1], 1)
    return means[..., 0, :] - means[..., 1, :]


def log_drop(eta: float, channels: int) -> float:
    """How far a Gaussian's log density falls from its peak to the rim that encloses probability `eta`."""
    from scipy.special import gammaincinv

    return float(gammaincinv(channels / 2, eta))
