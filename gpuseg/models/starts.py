"""A start from the blocks' histograms, and the test for "no object"."""

import numpy as np

from ..backends.protocol import Array
from ..image.picture import Picture
from ..image.problem import Problem
from ..statistics.blocks import brightness_varies, measure_blocks
from ..statistics.choice import best_view
from ..statistics.measures import grain
from ..statistics.outliers import farthest_end
from ..statistics.sides import oriented, start_from_blocks

BLOCK_IN_GRAINS = np.array([3, 4])
ENOUGH_BLOCKS = 10
"""Along a side. Fewer can hardly agree beyond chance, so a small image gets narrower ones."""
COARSENING = {"intensity": 1, "detail": 1, "standardised": 1, "texture": 6}
"""By how much the features' filters coarsen the image's grain."""
SPILL = 0.75
"""The most that noise of unknown width adds to the blocks' agreement, by spilling from one to the next."""


def block_start(problem: Problem, features: str = "intensity") -> Array | None:
    """Split the blocks by their histograms. None if there is no object."""
    picture, backend = problem.picture, problem.backend
    blocks = measure_blocks(picture, features)
    if blocks.dependence <= 1 and (speck := farthest_end(picture)):
        return oriented(
            problem, backend.sign_step(backend.mix(picture.image, *speck)[0], None, picture.labels)
        )
    if problem.hints.promise_object or shows_pattern(picture, features) or best_view(picture):
        return start_from_blocks(problem, blocks)
    return None


def shows_pattern(picture: Picture, features: str = "intensity") -> bool:
    """Whether regions differ by more than noise, white or correlated, and not just in brightness."""
    if features == "intensity" and brightness_varies(picture):
        return False
    # Blocks much wider than the grain are all but independent, unless an object ties them together.
    fineness = np.clip(grain(picture), 1e-6, 1) / COARSENING[features]
    side = np.clip(picture.mean_side / ENOUGH_BLOCKS, *(BLOCK_IN_GRAINS / np.sqrt(fineness)))
    blocks = measure_blocks(picture, features, side)
    needed = 1 + SPILL * (1 - fineness)
    return bool(blocks.surplus.agreement > needed or blocks.prominence > needed)
