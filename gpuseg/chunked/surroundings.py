"""What no block can see by itself: what is not the picture, and the light."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed

from ..backends.protocol import Array, HostArray
from ..image.arrays import exact_float
from ..image.blemishes import Spans
from ..image.canvas import Change
from ..image.cleaning import cleaned, is_overruled
from ..image.loading import spacing_ratios
from ..image.probes import Probes, probe_grids
from ..models import Fit
from ..statistics.light import Light, Patches
from ..statistics.spikes import despiked
from .blocks import tile_sides
from .inputs import HOST, ChunkedInputs
from .layers import Layers
from .picking import picked
from .survey import Survey, take_survey


def surveyed(inputs: ChunkedInputs, keeps_surround: bool = False) -> tuple[ChunkedInputs, Survey]:
    """Less what is not the picture. If there is any, the image is read again."""
    sides = tile_sides(inputs.layers.shape)
    survey = take_survey(inputs.layers, inputs.block, sides)
    clean = _cleaned(inputs, survey.views(inputs.layers.shape), keeps_surround)
    return clean, survey if clean is inputs else take_survey(clean.layers, clean.block, sides)


def _cleaned(inputs: ChunkedInputs, views: list[HostArray], keeps_surround: bool) -> ChunkedInputs:
    """As `without_blemishes`, given the pixels at the `probe_grids`. Without any, the same object."""
    if inputs.has_box:
        return inputs
    layers, exact = inputs.layers, exact_float(inputs.layers.image.dtype)
    given, probes = (
        _InBlocks(layers.image.rechunk({0: -1}).astype(exact)),
        Probes([view.astype(exact) for view in views]),
    )
    canvas, clean = cleaned(given, probes, inputs.may_have_alpha, keeps_surround)
    if clean is not canvas and is_overruled(canvas.stack, clean.stack, layers.seeds, layers.init):
        clean = canvas
    return inputs if clean is given else replace(inputs, layers=layers._replace(image=clean.stack))


class _InBlocks(NamedTuple):
    stack: da.Array

    def holding(self, value: HostArray) -> HostArray:
        holds = (self.stack == value.reshape(-1, *[1] * (self.stack.ndim - 1))).all(axis=0)
        blocks = holds.to_delayed().ravel()
        corners = itertools.product(*(np.cumsum((0, *sides[:-1])) for sides in self.stack.chunks[1:]))
        found = compute(*map(delayed(np.argwhere), blocks))
        indices = np.vstack([each + corner for each, corner in zip(found, corners, strict=True)])
        return np.sort(np.ravel_multi_index(tuple(indices.T), self.stack.shape[1:]))

    def at(self, places: HostArray) -> HostArray:
        return np.asarray(self.stack.vindex[:, *np.unravel_index(places, self.stack.shape[1:])].compute().T)

    def probes(self, spans: Spans) -> Probes:
        grids = probe_grids(tuple(map(len, spans)))
        return Probes(compute(*(picked(self.stack, list(map(np.take, spans, grid))) for grid in grids)))

    def picked(self, indices: Spans) -> HostArray:
        return np.asarray(picked(self.stack, indices).compute())

    def changed(self, change: Change, reach: int = 0) -> Self:
        depths = 0, *(min(size, reach) for size in self.stack.shape[1:])
        of_block = partial(_changed_block, change, depths)
        stack = self.stack.map_overlap(of_block, depths, "none", meta=self._meta())
        return self._replace(stack=stack.rechunk(self.stack.chunks))

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        chunks = list(self.stack.chunks)
        if len(sources) != self.stack.shape[1 + axis]:
            chunks[1 + axis] = -1
        return self._replace(stack=da.take(self.stack, sources, 1 + axis).rechunk(tuple(chunks)))

    def _meta(self) -> Any:
        return da.utils.meta_from_array(self.stack)


def _changed_block(change: Change, depths: tuple[int, ...], stack: HostArray, block_info: Any) -> Array:
    """Its location counts the halos of the blocks before it."""
    places = zip(block_info[0]["array-location"], block_info[0]["chunk-location"], depths, strict=True)
    return change(HOST, stack, [start - 2 * depth * number for (start, _), number, depth in places][1:])


def light_of(inputs: ChunkedInputs, fit: Fit) -> Light | None:
    """If the fit follows uneven light: that of the whole image, just as it would be measured in memory."""
    if (gauge := fit.light_gauge) is None:
        return None
    shape = inputs.layers.shape
    patches = Patches.across(shape, spacing_ratios(inputs.spacing, shape), gauge.cell, gauge.has_steps)
    # Despiking looks one pixel farther.
    read = [
        np.unique(np.add.outer(at, (-1, 0, 1)).clip(0, size - 1))
        for at, size in zip(patches.indices, shape, strict=True)
    ]
    (sample,) = compute(Layers(inputs.layers.image, inputs.layers.roi).map(partial(picked, indices=read)))
    if not sample.counted().any():
        return None
    # As NaN, since an roi would crop the sample.
    image = np.where(sample.counted(), sample.image, np.float32("nan"))
    picture = inputs.load(Layers(image), HOST, fit.intensities).picture
    within = [np.searchsorted(*pair) for pair in zip(read, patches.indices, strict=True)]
    return gauge.light_on(patches.measure(picture, despiked(picture, gauge.mixture), within))
