"""Applying one fit to every block."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from ..api.segmentation import segment
from ..backends.protocol import HostArray
from ..models import Fit
from ..solvers import Convex
from .halos import map_with_halo
from .inputs import ChunkedInputs
from .layers import Layers


def solve_blocks(inputs: ChunkedInputs, fit: Fit, options: dict[str, Any]) -> da.Array:
    """The lazy mask of the inputs' window. `options` reach `segment` as given, on each worker."""
    options = {**options, "model": fit, "spacing": inputs.spacing, "channel_axis": 0}
    # A fit that does not suit the image should fail now, and not on a worker.
    segment(np.zeros((len(inputs.layers.image), *[2] * len(inputs.shape))), **options)
    layers = inputs.layers._replace(init=None)._asdict()
    given = {name: layer for name, layer in layers.items() if layer is not None}
    solve = partial(_solve, options, tuple(given))
    return map_with_halo(solve, list(given.values()), inputs.block, inputs.halo, bool)


def _solve(options: dict[str, Any], names: tuple[str, ...], *layers: HostArray) -> HostArray:
    block = Layers(**dict(zip(names, layers, strict=True)))
    marks = block.marks()
    if not marks["allowed"].any():
        return np.zeros(block.shape, bool)
    solve = partial(segment, block.image, roi=block.roi, seeds=block.seeds, **options)
    if isinstance(options["solver"], Convex):
        return solve().mask
    # Any other solver moves a boundary that is already there, which neighbouring blocks must agree on.
    start = solve(solver=Convex()).mask
    return solve(init=start).mask if start.any() and (marks["counted"] & ~start).any() else start
