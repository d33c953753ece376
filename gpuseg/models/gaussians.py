"""What the Gaussian models share."""

import math
from collections.abc import Callable
from functools import partial

from ..backends.protocol import Array
from ..engine.energy import Energy, Evidence, Stage
from ..image.problem import Problem
from ..ops.gaussians import RIDGE
from ..statistics.edges import gradient_weights
from .criteria import GaussianCriterion

SHADED_PRICE = 4.0
"""Of boundary away from edges, in nats."""


def global_evidence(
    problem: Problem, means_only: bool, limit: float = math.inf
) -> Callable[[Array], Evidence]:
    """The log ratio of one Gaussian for each side."""
    backend = problem.backend

    def evidence(mask: Array) -> Evidence:
        gaussians = backend.fit_gaussians(
            backend.moments(problem.image, mask, problem.labels), RIDGE, means_only
        )
        return Evidence(
            backend.log_ratio(problem.image, gaussians, limit),
            criterion=lambda: GaussianCriterion(limit, backend.to_host(gaussians)),
        )

    return evidence


def shaded_energy(problem: Problem, evidence: Callable[[Array], Evidence], inertia: float) -> Energy:
    """For local log ratios, which are in nats and are only meaningful at full resolution."""
    stage = Stage(1, SHADED_PRICE / (problem.dimensions - 1), steps=50, tolerance=0.005)
    return Energy(evidence, (stage,), inertia=inertia, edges=partial(gradient_weights, problem))
