"""Launches of the kernels in ``kernels/cpu/`` that have no counterpart on a GPU."""

from collections.abc import Sequence

import numpy as np

from ..compiled.family import ONE_BLOCK, Family, Lines, moment_layout, reducing_threads
from ..protocol import Array, Faces, Relaxed, Rest, Stepping, Tally, cell_shape

PACKET = 8  # As in cpu/packets.cuh.


class CpuKernels(Family):
    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        if min(*radii, passes) < 0:
            raise ValueError(f"Cannot take {passes} passes of a box with radii {radii}")
        for axis, radius in enumerate(radii):
            lines, threads = Lines.along(stack.shape, 1 + axis), reducing_threads(stack.size)
            narrow = [("narrow_box_passes", left > 1) for left in range(passes, 0, -2)]
            for kernel, *settings in (
                narrow if radius == 1 else [("box_passes", radius, passes)] * (radius > 0)
            ):
                stack, source = self._empty(stack, stack.shape), stack
                self.launch(kernel, source, stack, lines, *settings, threads=threads)
        return stack

    def _squared_distances(self, mask: Array, spacing: Sequence[float], outside: bool) -> Array:
        squared, threads = self._empty(mask, mask.shape), reducing_threads(mask.size)
        self.launch("scan_distances", mask, squared, len(mask), mask[0].size, spacing[0], threads=threads)
        for axis, step in enumerate(spacing[1:], 1):
            self.launch(
                "spread_distances", squared, Lines.along(mask.shape, axis), step, outside, threads=threads
            )
        return squared

    def moments(self, stack: Array, mask: Array | None, labels: Array) -> Array:
        shape, terms = moment_layout(len(stack))
        inputs, settings = (stack, mask, labels), (labels.size, len(stack))
        return self._reduce("moments_by_chunk", inputs, shape, *settings, terms=2 * terms, items=stack.size)

    def _confine(self, mask: Array, force: Array, labels: Array, stepping: Stepping, grip: float) -> Array:
        astir = self._empty(mask, cell_shape(mask.shape, [stepping.tile] * mask.ndim), np.uint8)
        confined, threads = self._empty(mask, mask.shape, np.uint8), reducing_threads(mask.size)
        settings = mask.shape, stepping.strong, grip, stepping.is_close
        self.launch("stir_tiles", mask, force, labels, astir, confined, *settings, threads=threads)
        self.launch("bind_calm_tiles", mask, astir, confined, mask.shape, stepping.is_close, threads=threads)
        return confined

    def primal_dual(
        self,
        mask: Array,
        relaxed: Relaxed | None,
        force: Array,
        faces: Faces,
        labels: Array,
        stepping: Stepping,
        rest: Rest | None = None,
    ) -> tuple[Array, Relaxed]:
        if relaxed is None:
            places = mask.size // mask.shape[-1] * -(-mask.shape[-1] // PACKET)
            relaxed = self._empty(mask, (places, 1 + mask.ndim, PACKET)), np.zeros(1 + places, np.int32)
        if rest is not None and Tally(*rest.tally).is_at_rest(rest.tolerance):
            return mask, relaxed
        if stepping.strong is not None:
            labels = self._confine(mask, force, labels, stepping, faces.grip)
        moved = self._empty(mask, mask.shape, np.bool_)
        arrays = mask, force, faces.shares, labels, *relaxed, moved
        settings = mask.shape, faces.weights, stepping.steps, stepping.balance
        self.launch("primal_dual", *arrays, *settings, threads=ONE_BLOCK)
        return moved, relaxed
