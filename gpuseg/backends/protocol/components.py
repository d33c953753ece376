"""Connected components."""

from typing import Protocol

from .arrays import Array


class ComponentOperations(Protocol):
    """Pixels that share a corner are connected."""

    def keep_touched(self, mask: Array, anchor: Array) -> Array:
        """The components of `mask` that overlap the mask `anchor`."""

    def components(self, mask: Array) -> tuple[Array, Array]:
        """The int64 flat index of each pixel's root, or -1 outside `mask`; and the mask of the roots.

        A component's root is its first pixel.
        """
