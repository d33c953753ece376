"""The reference backend. This module itself implements `gpuseg.backends.protocol.Backend`."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ..protocol import HostArray
from .components import keep_touched
from .densities import block_histograms, densities, histograms, look_up, nearest_word, quantise, speed_table
from .forces import bias_force, force_noise, moments
from .gaussians import ambiguous_region, component_log_ratio, fit_gaussians, log_likelihood, log_ratio
from .geodesics import geodesic_sweeps
from .grids import expand, face_weights, pool, pool_labels, squared_steps
from .images import box_filter, correlate, mix, rescale, supported_extremes
from .level_sets import curvature, delta, heaviside, level_set_step, reinitialise, signed_distance
from .solvers import primal_dual, sign_step, tally
from .windows import local_log_ratio, local_mean_force, side_sums

__all__ = [
    "ambiguous_region",
    "asarray",
    "bias_force",
    "block_histograms",
    "box_filter",
    "component_log_ratio",
    "correlate",
    "curvature",
    "delta",
    "densities",
    "device_of",
    "expand",
    "face_weights",
    "fit_gaussians",
    "force_noise",
    "geodesic_sweeps",
    "heaviside",
    "histograms",
    "keep_touched",
    "level_set_step",
    "local_log_ratio",
    "local_mean_force",
    "log_likelihood",
    "log_ratio",
    "look_up",
    "mix",
    "moments",
    "name",
    "nearest_word",
    "pool",
    "pool_labels",
    "primal_dual",
    "quantise",
    "reinitialise",
    "rescale",
    "side_sums",
    "sign_step",
    "signed_distance",
    "speed_table",
    "squared_steps",
    "supported_extremes",
    "tally",
    "to_host",
    "xp",
]

name = "numpy"
xp = np


def device_of(array: Any) -> AbstractContextManager[None]:
    return nullcontext()


def asarray(array: Any) -> HostArray:
    return np.ascontiguousarray(
        array if isinstance(array, np.ndarray) else np.from_dlpack(array, device="cpu")
    )


def to_host(array: HostArray) -> HostArray:
    return array
