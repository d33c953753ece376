"""From a mask to numbered objects."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..image.loading import spacing_ratios
from ..statistics.bodies import Bodies, Pieces
from .basins import find_basins
from .necks import dust_size, owners_of
from .source import Source


class Parts(NamedTuple):
    """Numbered parts of a mask, and the object that each belongs to."""

    numbers: Array
    bodies: Bodies
    owners: HostArray
    depth: float
    """Of the deepest, in the finest pixels. It is 0 unless the mask was split."""


def find_parts(
    backend: Backend, mask: Array, source: Source, spacing: tuple[float, ...], split: bool
) -> Parts:
    """`mask` is that of the source's window."""
    if not (split and mask.any()):
        pieces = Pieces.of(backend, mask)
        return Parts(pieces.numbers, pieces.bodies(backend), np.arange(len(pieces.roots)), 0)
    basins, land = find_basins(source.picture(backend, spacing), mask)
    bodies = basins.bodies(backend)
    return Parts(basins.numbers, bodies, owners_of(bodies, land), float(land.depths.max()))


def labels_for(
    parts: Bodies,
    owners: HostArray,
    min_size: float | None,
    shape: tuple[int, ...],
    spacing: tuple[float, ...],
) -> HostArray:
    """Each part's label: its object's place in raster order, from 1, or 0 if that is too small."""
    objects = parts.joined(owners)
    if min_size is None:
        kept = objects.sizes >= dust_size(objects.sizes, shape, spacing_ratios(spacing, shape))
    else:
        kept = objects.sizes * math.prod(spacing) >= min_size
    order, labels = objects.raster_order, np.zeros(len(kept), np.int32)
    labels[order] = kept[order].cumsum() * kept[order]
    return labels[np.unique(owners, return_inverse=True)[1]]


def renumbered(backend: Backend, numbers: Array, labels: HostArray) -> Array:
    return backend.asarray(np.concatenate([[0], labels], dtype=np.int32)).take(numbers)
