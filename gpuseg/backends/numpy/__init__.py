"""The reference backend. This module itself implements `gpuseg.backends.protocol.Backend`."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ..protocol import HostArray
from .boundaries import boundary_levels
from .components import components, keep_touched
from .contrasts import blur, despike, edge_profile, edges, flatten, peak_sums, peak_threshold
from .densities import block_histograms, histograms, nearest_word, quantise, speeds
from .forces import force_noise, moments
from .gaussians import ambiguous_region, component_log_ratio, fit_gaussians, log_ratio
from .geodesics import edge_shares, geodesic_sweeps, typical_steps
from .grids import expand, pick, pool, pool_labels
from .images import box_filter, correlate, gather, ignore_non_finite, mix, supported_extremes
from .level_sets import level_set_step, reinitialise, signed_distance
from .objects import climb, object_intensities, object_shapes, passes
from .octaves import float_histogram
from .regions import fusion, price_levels, rivals
from .relaxation import primal_dual
from .solvers import sign_step, tally
from .windows import local_log_ratio, local_mean_force, side_sums

__all__ = [
    "ambiguous_region",
    "asarray",
    "block_histograms",
    "blur",
    "boundary_levels",
    "box_filter",
    "climb",
    "component_log_ratio",
    "components",
    "correlate",
    "despike",
    "device_of",
    "edge_profile",
    "edge_shares",
    "edges",
    "expand",
    "fit_gaussians",
    "flatten",
    "float_histogram",
    "force_noise",
    "fusion",
    "gather",
    "geodesic_sweeps",
    "histograms",
    "ignore_non_finite",
    "keep_touched",
    "level_set_step",
    "local_log_ratio",
    "local_mean_force",
    "log_ratio",
    "mix",
    "moments",
    "name",
    "nearest_word",
    "object_intensities",
    "object_shapes",
    "passes",
    "peak_sums",
    "peak_threshold",
    "pick",
    "pool",
    "pool_labels",
    "price_levels",
    "primal_dual",
    "quantise",
    "reinitialise",
    "rivals",
    "side_sums",
    "sign_step",
    "signed_distance",
    "speeds",
    "supported_extremes",
    "tally",
    "to_host",
    "typical_steps",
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
