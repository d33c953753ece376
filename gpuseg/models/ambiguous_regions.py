"""Park, Lee and Hahn: "Image segmentation based on the statistical variational formulation
using the local region information"."""

import math
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, HostArray
from ..checks import check_number
from ..engine.energy import Energy, Evidence
from ..image.problem import Problem
from ..ops.gaussians import RIDGE, log_drop
from ..starts import threshold_start
from .base import Model
from .gaussians import shaded_energy

INERTIA = 0.6
"""In nats. It keeps a patch whose two Gaussians barely differ from changing side wholesale."""
FEWEST_PIXELS = 5
"""A component with fewer on either side cannot fit its own Gaussians, and takes the global force."""


@dataclass(frozen=True)
class AmbiguousRegions(Model):
    """A Gaussian for each region, refitted on each patch where the two are hard to tell apart.

    With ``smoothness=0`` this is the paper's steps a) to f).

    Parameters
    ----------
    eta : float
        The confidence level that sets the threshold zeta. A lower one makes more pixels ambiguous.
    merge_above : float
        Channels whose correlation exceeds this are averaged into one. 1 keeps them all, which
        a faint difference of hue needs.
    """

    eta: float = 0.7
    merge_above: float = 0.98

    def __post_init__(self) -> None:
        check_number("eta", self.eta, 0, 1, open_ends=True)
        check_number("merge_above", self.merge_above, 0, 1)

    def find_start(self, problem: Problem) -> Array | None:
        return threshold_start(problem)

    def energy(self, problem: Problem, start: Array) -> Energy:
        backend, labels = problem.backend, problem.labels
        merging = merge_channels(problem.intensities.covariance, self.merge_above)
        image = backend.mix(problem.image, merging, np.zeros(merging.shape[-2]))
        drop = log_drop(self.eta, len(image))

        def evidence(mask: Array) -> Evidence:
            gaussians = backend.fit_gaussians(backend.moments(image, mask, labels), RIDGE, False)
            region = backend.ambiguous_region(image, labels, gaussians, drop)
            force = backend.log_ratio(image, gaussians, math.inf)
            force = backend.component_log_ratio(image, mask, region, force, RIDGE, FEWEST_PIXELS)
            return Evidence(force, ambiguous_region=region)

        return shaded_energy(problem, evidence, INERTIA)


def merge_channels(covariance: HostArray, above: float) -> HostArray:
    """The matrix that averages correlated channels (section 3.3), and leaves a total variance of one."""
    groups = list(np.eye(len(covariance)))
    while len(groups) > 1:
        merged = np.array(groups) @ covariance @ np.transpose(groups)
        correlation = np.triu(merged / np.sqrt(np.outer(merged.diagonal(), merged.diagonal())), 1).clip(-1, 1)
        first, second = np.unravel_index(np.abs(correlation).argmax(), correlation.shape)
        if abs(correlation[first, second]) <= above:
            break
        groups[first] = groups[first] + np.sign(correlation[first, second]) * groups.pop(second)
    matrix = np.array([group / np.abs(group).sum() for group in groups])
    return matrix / math.sqrt(np.trace(matrix @ covariance @ matrix.T))
