"""Gaussian region models, fitted to whole sides or to the components of a region."""

import itertools
import math

import numpy as np

from ..protocol import HostArray, Label
from .components import label_components


def fit_gaussians(moments: HostArray, ridge: float, means_only: bool) -> HostArray:
    """Also fits any number of pairs at once, along leading axes."""
    channels = moments.shape[-1] - 1
    averages = moments / np.maximum(moments[..., :1, :1], 1)
    mean = averages[..., 0, 1:]
    covariance = averages[..., 1:, 1:] - mean[..., :, None] * mean[..., None, :] + ridge * np.eye(channels)
    if means_only:
        covariance[...] = np.eye(channels)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    log_peak = np.log(whitening.diagonal(0, -2, -1)).sum(-1) - channels / 2 * math.log(2 * math.pi)
    rows = whitening.reshape(*mean.shape[:-1], channels**2)
    return np.concatenate([mean, rows, log_peak[..., None]], axis=-1)


def log_likelihood(image: HostArray, gaussian: HostArray) -> HostArray:
    """Also takes a Gaussian for each pixel, along trailing axes."""
    channels = len(image)
    gaussian = gaussian.astype(np.float32, copy=False)
    centred = [channel - mean for channel, mean in zip(image, gaussian, strict=False)]
    squared = np.zeros_like(image[0])
    for row in range(channels):
        whitening = gaussian[channels * (row + 1) :]
        squared += np.square(sum(whitening[column] * centred[column] for column in range(row + 1)))
    return np.subtract(gaussian[-1], squared / 2, out=squared)


def log_ratio(image: HostArray, gaussians: HostArray, limit: float) -> HostArray:
    force = log_likelihood(image, gaussians[-1])
    if len(gaussians) > 1:
        force -= log_likelihood(image, gaussians[0])
    return np.clip(force, -limit, limit, out=force)


def ambiguous_region(image: HostArray, labels: HostArray, gaussians: HostArray, log_drop: float) -> HostArray:
    log_zeta = np.float32(gaussians[:, -1].min() - log_drop)
    inside, outside = (log_likelihood(image, gaussian) for gaussian in gaussians)
    # |P_in - P_out| < zeta, divided by the greater density so that nothing overflows.
    headroom = np.exp(np.minimum(log_zeta - np.maximum(inside, outside), 1))
    ambiguous = -np.expm1(-np.abs(inside - outside)) < headroom
    return ambiguous & (labels != Label.IGNORED)


def component_log_ratio(
    image: HostArray, mask: HostArray, region: HostArray, force: HostArray, ridge: float, min_pixels: int
) -> HostArray:
    components, count = label_components(region)
    where = np.flatnonzero(region)
    component, outside = components.ravel()[where], ~mask.ravel()[where]
    sizes = np.bincount(2 * component + outside, minlength=2 * count + 2).reshape(-1, 2)
    spans_boundary = sizes.min(1) >= min_pixels

    kept = spans_boundary[component]
    where, outside = where[kept], outside[kept]
    component = (np.cumsum(spans_boundary) - 1)[component[kept]]
    pixels = image.reshape(len(image), -1)[:, where]
    moments = _grouped_moments(pixels, 2 * component + outside, 2 * int(spans_boundary.sum()))
    gaussians = fit_gaussians(moments, ridge, means_only=False).astype(np.float32)

    refitted = force.copy()
    pairs = np.stack([gaussians[2 * component + side].T for side in (0, 1)])
    refitted.ravel()[where] = log_ratio(pixels, pairs, math.inf)
    return refitted


def _grouped_moments(pixels: HostArray, group: HostArray, count: int) -> HostArray:
    terms = [np.ones(len(group)), *pixels.astype(np.float64)]
    moments = np.empty((count, len(terms), len(terms)))
    for i, j in itertools.combinations_with_replacement(range(len(terms)), 2):
        moments[:, i, j] = moments[:, j, i] = np.bincount(group, terms[i] * terms[j], count)
    return moments
