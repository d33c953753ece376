"""Gaussian likelihoods, and the ambiguous region of Park, Lee and Hahn."""

from typing import Any

import numpy as np

from ..backends.protocol import Array, Backend, HostArray, Label
from ..checks import check_number
from ..image.arrays import readable, upload
from ..image.intensities import MOST_CHANNELS
from ..image.layout import ChannelAxis
from ..statistics.moments import RIDGE, log_drop
from .operands import Operands, operands

LEAST_VARIANCE = 1e-12
"""A direction with less than this share of the greatest variance is taken to have none."""


def gaussian_log_likelihood(
    image: Any,
    mean: Any,
    covariance: Any,
    *,
    channel_axis: ChannelAxis = "auto",
    backend: str | Backend = "auto",
) -> Any:
    """The log density of each pixel under a Gaussian.

    Parameters
    ----------
    image : array, 2D or 3D, with up to 8 channels
    mean : float or array of shape (channels,)
    covariance : float or array of shape (channels, channels)
        For a grey image, the variance.
    channel_axis : int, None or "auto"
        As for `gpuseg.segment`.

    Examples
    --------
    >>> round(float(gaussian_log_likelihood([[3.0]], mean=3, covariance=1)[0, 0]), 4)
    -0.9189
    """
    with operands(image, backend) as call:
        stack = _stack(call, image, channel_axis)
        channels = len(stack)
        centre = _parameter(call, "mean", mean, (channels,))
        variances, axes = np.linalg.eigh(_parameter(call, "covariance", covariance, (channels, channels)))
        if variances.max() <= 0 or variances.min() < -1e-6 * variances.max():
            raise ValueError(
                f"covariance must be positive semi-definite and not zero, but its eigenvalues are {variances}"
            )
        # As for a degenerate Gaussian, directions without variance are left out.
        kept = variances > LEAST_VARIANCE * variances.max()
        whitening = (axes[:, kept] / np.sqrt(variances[kept])).T
        white = call.backend.mix(
            _centred(call, stack, centre).astype("float32"), whitening, np.zeros(len(whitening))
        )
        log_peak = -np.log(2 * np.pi * variances[kept]).sum() / 2
        standard = np.concatenate([np.zeros(len(white)), np.eye(len(white)).ravel(), [log_peak]])
        return call.give_back(call.backend.log_ratio(white, call.backend.asarray(standard[None]), np.inf))


def ambiguous_region(
    image: Any,
    mask: Any,
    eta: float = 0.7,
    *,
    channel_axis: ChannelAxis = "auto",
    backend: str | Backend = "auto",
) -> Any:
    """Where Gaussians fitted inside and outside a mask differ by less than zeta: Park et al.'s (3.1).

    Parameters
    ----------
    image : array, 2D or 3D, with up to 8 channels
        Pixels that are not finite are left out.
    mask : array of bool
    eta : float
        Zeta is the lower of the two densities at the rim of their confidence regions of this level.
    channel_axis : int, None or "auto"
        As for `gpuseg.segment`.

    Returns
    -------
    array of bool
    """
    check_number("eta", eta, 0, 1, open_ends=True)
    with operands(image, backend) as call:
        engine, xp = call.backend, call.backend.xp
        stack, mask = _stack(call, image, channel_axis), call.mask(mask)
        finite = xp.isfinite(stack).all(axis=0)
        if not ((mask & finite).any() and (~mask & finite).any()):
            raise ValueError("mask must have pixels both inside and outside")
        values = stack[:, finite]
        deviation = float(xp.sqrt(values.var(axis=1).sum())) or 1.0
        centred = _centred(call, stack, engine.to_host(values.mean(axis=1)))
        scaled = xp.where(finite, centred / deviation, 0).astype("float32")
        labels = (~finite).astype("uint8") * Label.IGNORED
        gaussians = engine.fit_gaussians(engine.moments(scaled, mask, labels), RIDGE, False)
        return call.give_back(engine.ambiguous_region(scaled, labels, gaussians, log_drop(eta, len(stack))))


def _stack(call: Operands, image: Any, channel_axis: ChannelAxis) -> Array:
    stack = call.stack(image, channel_axis)
    if len(stack) > MOST_CHANNELS:
        raise ValueError(f"image has {len(stack)} channels; project it on at most {MOST_CHANNELS}")
    return stack


def _parameter(call: Operands, name: str, values: Any, shape: tuple[int, ...]) -> HostArray:
    array = call.backend.to_host(upload(readable(values, name, call.backend), call.backend, "float64"))
    if array.size != np.prod(shape) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite and of shape {shape} for this image, not {array.tolist()}")
    return array.reshape(shape)


def _centred(call: Operands, stack: Array, centre: HostArray) -> Array:
    """Still in float64, so that a large offset costs no precision."""
    return stack - call.backend.asarray(centre).reshape(-1, *[1] * len(call.shape))
