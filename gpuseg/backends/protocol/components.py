"""Connected components."""

from typing import Protocol

from .arrays import Array


class ComponentOperations(Protocol):
    """Pixels that share a corner are connected."""

    def keep_touched(self, mask: Array, anchor: Array) -> Array:
        """The components of `mask` that overlap the mask `anchor`."""
