"""Launches of gpu/boxes.cu."""

from collections.abc import Sequence

from ..compiled.family import Family, Lines
from ..protocol import Array
from .launcher import THREADS

SHORTEST_SEGMENT = 32
BOX_ROOM = 6144  # As in boxes.cu.
LARGEST_BUNDLE = 32


class BoxKernels(Family):
    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        for axis, radius in enumerate(radii):
            lines = Lines.along(stack.shape, 1 + axis)
            if radius:
                passes_along = (
                    self._box_in_shared_memory if lines.length < BOX_ROOM else self._box_pass_by_pass
                )
                stack = passes_along(stack, lines, radius, passes)
        return stack

    def _box_in_shared_memory(self, stack: Array, lines: Lines, radius: int, passes: int) -> Array:
        # The kernel pads a bundle to an odd number of lines.
        bundle = min((BOX_ROOM // lines.length - 1) | 1, LARGEST_BUNDLE)
        segment = -(-lines.length // (THREADS // bundle))
        means, blocks = self._empty(stack, stack.shape), -(-lines.outer * lines.inner // bundle)
        self.launch(
            "box_passes", stack, means, lines, radius, passes, bundle, segment, threads=blocks * THREADS
        )
        return means

    def _box_pass_by_pass(self, stack: Array, lines: Lines, radius: int, passes: int) -> Array:
        # With a segment as long as the box, the cost of a pixel does not grow with the radius.
        segment = max(SHORTEST_SEGMENT, 2 * radius)
        threads = lines.outer * lines.inner * -(-lines.length // segment)
        for _ in range(passes):
            means = self._empty(stack, stack.shape)
            self.launch("box_pass", stack, means, lines, radius, segment, threads=threads)
            stack = means
        return stack
