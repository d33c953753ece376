"""First masks: from the distributions in blocks, from a threshold set by edges, or from a hint."""

from .blocks import block_start, ordered_in_brightness
from .hinted import hinted_start
from .threshold import threshold_start

__all__ = ["block_start", "hinted_start", "ordered_in_brightness", "threshold_start"]
