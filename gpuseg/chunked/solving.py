"""Applying one fit to every block."""

from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..backends.protocol import HostArray
from ..models import Fit
from ..segmentation import segment
from .inputs import ChunkedInputs
from .layers import Layers


def solve_blocks(inputs: ChunkedInputs, fit: Fit, options: dict[str, Any]) -> da.Array:
    """The lazy mask of the inputs' window. `options` reach `segment` as given, on each worker."""
    options = {**options, "model": fit, "spacing": inputs.spacing, "channel_axis": 0}
    # A fit that does not suit the image should fail now, and not on a worker.
    segment(np.zeros((len(inputs.layers.image), *[2] * len(inputs.shape))), **options)
    blocks = inputs.in_blocks()._replace(init=None)
    given = {name: layer for name, layer in blocks._asdict().items() if layer is not None}

    def solve_block(*layers: HostArray) -> HostArray:
        return _solve(Layers(**dict(zip(given_names, layers, strict=True))), options)

    given_names = list(given)
    return map_with_halo(solve_block, list(given.values()), inputs.halo, bool)


def _solve(block: Layers, options: dict[str, Any]) -> HostArray:
    marks = block.marks()
    if not marks.get("allowed", marks["counted"]).any():
        return np.zeros(block.shape, bool)
    return segment(block.image, roi=block.roi, seeds=block.seeds, **options).mask


def map_with_halo(
    function: Callable[..., HostArray], layers: list[da.Array], halo: tuple[int, ...], dtype: Any
) -> da.Array:
    """Call `function` on each block of some layers with its halo. The first may have channels in front."""
    spatial = layers[0].shape[-len(halo) :]
    depths = tuple(min(depth, size) for depth, size in zip(halo, spatial, strict=True))
    padded = [da.overlap.overlap(layer, (0, *depths)[-layer.ndim :], "none") for layer in layers]
    axes = tuple(range(len(halo) + 1))
    indexed = [item for layer in padded for item in (layer, axes[-layer.ndim :])]
    solved = da.blockwise(
        function, axes[1:], *indexed, concatenate=True, meta=np.empty((0,) * len(halo), dtype)
    )
    return da.overlap.trim_overlap(solved, depths, "none")
