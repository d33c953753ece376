"""Launches of geodesics.cu."""

import itertools
from collections.abc import Sequence

from ..protocol import Array
from .family import ONE_BLOCK, Family, Lines

LARGEST_PLANE_FOR_A_BLOCK = 1024


class GeodesicKernels(Family):
    def geodesic_sweeps(
        self,
        distance: Array,
        image: Array,
        labels: Array,
        spacing: Sequence[float],
        slack: float,
        toll: float,
        rounds: int,
    ) -> Array:
        with self.device_of(distance):
            distance = distance.copy()
        terrain = image, labels, labels.shape, spacing, len(image), slack, toll
        for _, axis, direction in itertools.product(range(rounds), range(labels.ndim), (1, -1)):
            lines = Lines.along(labels.shape, axis)
            planes, plane_size = range(lines.length)[::direction], lines.outer * lines.inner
            # Each plane waits for the last: at a barrier if one block will do, or else for its own launch.
            count, threads = (
                (len(planes), ONE_BLOCK) if plane_size <= LARGEST_PLANE_FOR_A_BLOCK else (1, plane_size)
            )
            for first in planes[::count]:
                self.launch(
                    "sweep_planes", distance, *terrain, lines, axis, direction, first, count, threads=threads
                )
        return distance
