"""First masks: from the distributions in blocks, from a threshold set by edges, or from a hint."""

from .blocks import block_start
from .hinted import hinted_start
from .threshold import edged_start, threshold_start

__all__ = ["block_start", "edged_start", "hinted_start", "threshold_start"]
