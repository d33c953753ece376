"""The primitives of both papers: arrays in, the same kind of array out, on any backend.

Each takes ``backend`` as `gpuseg.segment` does. Results are float32, and densities float64.
"""

from .densities import bhattacharyya_coefficient, bhattacharyya_speed, kernel_density
from .gaussians import ambiguous_region, gaussian_log_likelihood
from .level_sets import curvature, delta, heaviside, level_set_step, reinitialise, signed_distance

__all__ = [
    "ambiguous_region",
    "bhattacharyya_coefficient",
    "bhattacharyya_speed",
    "curvature",
    "delta",
    "gaussian_log_likelihood",
    "heaviside",
    "kernel_density",
    "level_set_step",
    "reinitialise",
    "signed_distance",
]
