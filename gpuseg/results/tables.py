"""The table of objects, with the names and values of scikit-image's ``regionprops_table``."""

import math
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..statistics.bodies import Bodies, ball_volume

Table: TypeAlias = dict[str, HostArray]


class Levels(NamedTuple):
    """The finite values of an image in each object: ``(objects, channels)``, and NaN where there is none."""

    sizes: HostArray
    means: HostArray
    least: HostArray
    greatest: HostArray

    @classmethod
    def of(cls, backend: Backend, numbers: Array, count: int, raw: Array) -> Self:
        sizes, *values = backend.to_host(backend.object_intensities(numbers, max(count, 1), raw))[:, :count].T
        return cls(sizes, *np.where(sizes > 0, values, np.nan))

    def joined(self, owners: HostArray) -> "Levels":
        """A row for each distinct owner, in rising order."""
        order = np.argsort(owners, stable=True)
        heads = np.flatnonzero(np.diff(owners[order], prepend=-1))
        sizes = np.add.reduceat(self.sizes[order], heads)
        sums = np.add.reduceat(np.nan_to_num(self.sizes * self.means)[order], heads)
        return Levels(
            sizes,
            sums / np.where(sizes > 0, sizes, np.nan),
            np.fmin.reduceat(self.least[order], heads),
            np.fmax.reduceat(self.greatest[order], heads),
        )


def shape_columns(bodies: Bodies, shape: tuple[int, ...], spacing: tuple[float, ...]) -> Table:
    ndim, areas = len(shape), bodies.sizes * math.prod(spacing)
    covariances = bodies.scatters * np.outer(spacing, spacing) / bodies.sizes[:, None, None]
    axes = 2 * np.sqrt((ndim + 2) * np.linalg.eigvalsh(covariances).clip(0))
    at_border = ((bodies.starts == 0) | (bodies.stops == shape)) & np.greater(shape, 1)
    return {
        "label": np.arange(1, len(areas) + 1),
        "area": areas,
        **_numbered("centroid", bodies.centres * spacing),
        **_numbered("bbox", np.hstack([bodies.starts, bodies.stops])),
        "equivalent_diameter_area": (areas / ball_volume(1, ndim)) ** (1 / ndim),
        "axis_major_length": axes[:, -1],
        "axis_minor_length": axes[:, 0],
        "perimeter" if ndim == 2 else "surface_area": bodies.outlines,
        "touches_border": at_border.any(1),
    }


def intensity_columns(levels: Levels, has_channels: bool) -> Table:
    named = {"intensity_mean": levels.means, "intensity_min": levels.least, "intensity_max": levels.greatest}
    if not has_channels:
        return {name: values[:, 0] for name, values in named.items()}
    return {key: column for name, values in named.items() for key, column in _numbered(name, values).items()}


def _numbered(name: str, rows: HostArray) -> Table:
    return {f"{name}-{index}": np.ascontiguousarray(column) for index, column in enumerate(rows.T)}
