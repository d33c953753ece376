"""A start from the blocks' histograms, and the test for "no object"."""

import numpy as np

from ..backends.protocol import Array
from ..image.problem import Problem
from ..statistics.blocks import measure_blocks, ordered_in_brightness
from ..statistics.measures import grain, has_sharp_steps, visible_edges
from ..statistics.shading import is_only_shading
from ..statistics.sides import start_from_cells
from .outliers import outlier_start

BLOCK_IN_GRAINS = 4
COARSENING = {"intensity": 1, "texture": 6}
"""By how much the features' filters coarsen the image's grain."""
SPILL = 0.75
"""The most that correlated noise adds to the blocks' agreement, by spilling from one to the next."""


def block_start(problem: Problem, features: str = "intensity") -> Array | None:
    """Split the blocks by their histograms. None if there is no object."""
    if not problem.hints.promise_object and not shows_object(problem, features):
        return outlier_start(problem)
    blocks = measure_blocks(problem, features)
    return start_from_cells(problem, blocks.split(), blocks.factors)


def shows_object(problem: Problem, features: str = "intensity") -> bool:
    """Whether the image is more than noise, white or correlated."""
    # Blocks much wider than the grain are all but independent, unless an object ties them together.
    fineness = np.clip(grain(problem), 1e-6, 1) / COARSENING[features]
    blocks = measure_blocks(problem, features, BLOCK_IN_GRAINS / np.sqrt(fineness))
    needed = 1 + SPILL * (1 - fineness)
    if blocks.surplus.agreement > needed:
        # Light can only make blocks brighter or darker, and draws no edge.
        may_be_light = (
            features == "intensity" and ordered_in_brightness(problem) and not visible_edges(problem)
        )
        return not (may_be_light and is_only_shading(problem))
    return has_sharp_steps(problem) or bool(visible_edges(problem) or blocks.prominence > needed)
