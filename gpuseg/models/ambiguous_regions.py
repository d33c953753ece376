"""Park, Lee and Hahn: "Image segmentation based on the statistical variational formulation
using the local region information"."""

import math
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, HostArray
from ..checks import check_number
from ..image.picture import Picture, mixed
from ..image.problem import Problem
from ..statistics.moments import RIDGE, log_drop
from .base import Model
from .energy import Energy, Evidence
from .gaussians import LocalCriterion, as_mixtures, shaded_energy
from .local_contrast import contrast_start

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

    has_bounded_reach = False

    def __post_init__(self) -> None:
        check_number("eta", self.eta, 0, 1, open_ends=True)
        check_number("merge_above", self.merge_above, 0, 1)

    def find_start(self, problem: Problem) -> Array | None:
        return contrast_start(problem)

    def energy(self, problem: Problem, start: Array) -> Energy:
        mixtures = as_mixtures(merge_channels(problem.picture.intensities.covariance, self.merge_above))
        return shaded_energy(
            problem, PatchCriterion(mixtures, None, log_drop(self.eta, len(mixtures))), INERTIA
        )


@dataclass(frozen=True, eq=False)
class PatchCriterion(LocalCriterion):
    log_drop: float

    @property
    def reach(self) -> float:
        return math.inf  # A patch can be of any size.

    def evidence(self, picture: Picture, mask: Array) -> Evidence:
        backend, image = picture.backend, mixed(picture, *self.mixtures)
        gaussians = backend.fit_gaussians(backend.asarray(self.moments), RIDGE, False)
        region = backend.ambiguous_region(image, picture.labels, gaussians, self.log_drop)
        force = backend.log_ratio(image, gaussians, math.inf)
        force = backend.component_log_ratio(image, mask, region, force, RIDGE, FEWEST_PIXELS)
        return Evidence(force, details={"ambiguous_region": region})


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
