"""Kernel densities of a grey image's regions, and the Bhattacharyya flow between them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..backends.protocol import Array, Backend, Label, Ranges, Smoothing, SpeedForm, SpeedRule, Speeds
from ..checks import check_integer, check_number, check_numbers
from ..statistics.quantisers import bin_distances
from .operands import Operands, operands

PRINTED_SPEED = SpeedRule(SpeedForm.PRINTED, leak=0, floor=1e-12, limit=math.inf)
"""The floor only keeps an empty bin's speed finite."""


def kernel_density(
    image: Any,
    mask: Any = None,
    *,
    bins: int = 256,
    bandwidth: float = 2.0,
    value_range: Sequence[float] | None = None,
    backend: str | Backend = "auto",
) -> Any:
    """The density of the values inside a mask: equation (2) of Rathi et al.

    Parameters
    ----------
    image : array, 2D or 3D
        Grey values. Those that are not finite are left out.
    mask : array of bool, optional
        The region; by default the whole image.
    bins : int
        Up to 256 equal bins.
    bandwidth : float
        The deviation of the Gaussian kernel, in bins. 0 gives the plain histogram.
    value_range : (low, high), optional
        The outer edges of the bins; by default the whole image's least and greatest value.
        Values beyond them fall in the end bins.

    Returns
    -------
    array of shape (bins,)
        Each bin's probability. They sum to one.

    Examples
    --------
    >>> kernel_density([[0, 0, 0, 1]], bins=2, bandwidth=0).tolist()
    [0.75, 0.25]
    """
    with operands(image, backend) as call:
        speeds, _ = _estimate(call, image, mask, bins, bandwidth, value_range)
        if not speeds.moments[0, 0, 0]:
            raise ValueError("mask is empty, so it has no density")
        return call.give_back(speeds.densities[0])


def bhattacharyya_coefficient(p: Any, q: Any, *, backend: str | Backend = "auto") -> float:
    """The overlap of two densities, from 0 for disjoint to 1 for equal: equation (1) of Rathi et al.

    `p` and `q` hold probabilities of the same bins, as `kernel_density` gives them.

    Examples
    --------
    >>> bhattacharyya_coefficient([1, 0], [0.25, 0.75])
    0.5
    """
    with operands(p, backend) as call:
        p, q = call.values("p", p, "float64"), call.values("q", q, "float64")
        if p.shape != q.shape:
            raise ValueError(f"p and q must have the same shape, not {p.shape} and {q.shape}")
        return float(call.backend.xp.sqrt(p * q).sum())


def bhattacharyya_speed(
    image: Any,
    mask: Any,
    *,
    bins: int = 256,
    bandwidth: float = 2.0,
    value_range: Sequence[float] | None = None,
    backend: str | Backend = "auto",
) -> Any:
    """The speed V of Rathi et al.'s equations (5) and (7), for each pixel.

    V is what the Bhattacharyya coefficient between the inside and the outside of `mask` gains
    when the pixel joins the inside. It is of the order of one over the regions' areas.
    The arguments are those of `kernel_density`.
    """
    with operands(image, backend) as call:
        speeds, indices = _estimate(call, image, mask, bins, bandwidth, value_range)
        if not speeds.moments[:, 0, 0].all():
            raise ValueError("mask must have pixels both inside and outside")
        return call.give_back(speeds.table[indices])


def _estimate(
    call: Operands, image: Any, mask: Any, bins: int, bandwidth: float, value_range: Sequence[float] | None
) -> tuple[Speeds, Array]:
    """Both sides' densities, and each pixel's bin."""
    check_integer("bins", bins, 2, 256)
    check_number("bandwidth", bandwidth)
    backend, xp = call.backend, call.backend.xp
    values = call.field("image", image, "float64")
    finite = xp.isfinite(values)
    if value_range is None:
        if not finite.any():
            raise ValueError("image has no finite pixel")
        low, high = (
            float(xp.where(finite, values, math.inf).min()),
            float(xp.where(finite, values, -math.inf).max()),
        )
    else:
        low, high = check_numbers("value_range", value_range, 2, "the low and the high edge")
        if low >= high:
            raise ValueError(f"value_range must rise, but it is {value_range!r}")
    labels = (~finite).astype("uint8") * Label.IGNORED
    indices = backend.quantise(
        backend.mix(values[None], np.eye(1), np.zeros(1), Ranges(np.array([low]), np.array([high]), labels))[
            0
        ],
        0,
        1,
        bins,
    )
    histograms = backend.histograms(indices, finite if mask is None else call.mask(mask), labels, bins)
    distances = backend.asarray(bin_distances(bins))
    return backend.speeds(histograms, distances, Smoothing(bandwidth), PRINTED_SPEED), indices
