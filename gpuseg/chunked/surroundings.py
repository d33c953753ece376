"""What no block can see by itself: what is not the picture, and the light."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed

from ..backends.protocol import HostArray
from ..image.arrays import exact_float
from ..image.blemishes import Blemishes, find_blemishes, is_drawing, is_overruled
from ..image.impulses import find_impulses, without_impulses
from ..image.loading import spacing_ratios
from ..image.overlays import Overlay, find_overlay
from ..models import Fit
from ..statistics.light import Light, Patches
from ..statistics.views import despiked
from .blocks import tile_sides
from .inputs import HOST, ChunkedInputs
from .layers import Layers
from .picking import picked
from .survey import Survey, take_survey


def surveyed(inputs: ChunkedInputs, keeps_surround: bool = False) -> tuple[ChunkedInputs, Survey]:
    """Less what is not the picture. If there is any, the image is read a second time."""
    sides = tile_sides(inputs.layers.shape)
    survey = take_survey(inputs.layers, inputs.block, sides)
    clean = _cleaned(inputs, survey.views(inputs.layers.shape), keeps_surround)
    return clean, survey if clean is inputs else take_survey(clean.layers, clean.block, sides)


def _cleaned(inputs: ChunkedInputs, views: list[HostArray], keeps_surround: bool) -> ChunkedInputs:
    """As `without_blemishes`, given the pixels at the `probe_grids`. Without any, the same object."""
    given = inputs.layers.image
    if inputs.has_box or is_drawing(views[0]):
        return inputs
    views = [view.astype(exact_float(given.dtype)) for view in views]
    if impulses := find_impulses(views, _Canvas(given).at):
        fill, depths = (
            partial(without_impulses, HOST, values=impulses),
            (0, *(min(size, 2) for size in given.shape[1:])),
        )
        exact = given.astype(views[0].dtype)
        given = exact.map_overlap(fill, depths, "none", meta=da.utils.meta_from_array(exact))
        given = given.rechunk(exact.chunks)
        inputs = replace(inputs, layers=inputs.layers._replace(image=given))
    image = given
    if found := find_blemishes(views, inputs.may_have_alpha, keeps_surround):
        image = found.mended(image, da).rechunk(given.chunks).rechunk({0: -1}).astype(views[0].dtype)
        image = image.map_blocks(partial(_set_aside, found), meta=da.utils.meta_from_array(image))
    if image.ndim == 3:
        exact = image.rechunk({0: -1}).astype(views[0].dtype)
        if overlay := find_overlay(views, _Canvas(exact)):
            image = exact.map_blocks(partial(_uncovered, overlay), meta=da.utils.meta_from_array(exact))
    if image is given or is_overruled(given, image, inputs.layers.seeds, inputs.layers.init):
        return inputs
    return replace(inputs, layers=inputs.layers._replace(image=image))


def _set_aside(found: Blemishes, stack: HostArray, block_info: Any) -> HostArray:
    corner = [start for start, _ in block_info[0]["array-location"][1:]]
    return np.asarray(found.set_aside(HOST, stack, corner))


class _Canvas(NamedTuple):
    stack: da.Array

    def holding(self, value: HostArray) -> HostArray:
        blocks = (self.stack == value[..., None]).all(axis=0).to_delayed().ravel()
        corners = itertools.product(*(np.cumsum((0, *sides[:-1])) for sides in self.stack.chunks[1:]))
        found = compute(*map(delayed(np.argwhere), blocks))
        indices = np.vstack([each + corner for each, corner in zip(found, corners, strict=True)])
        return np.sort(np.ravel_multi_index(tuple(indices.T), self.stack.shape[1:]))

    def at(self, places: HostArray) -> HostArray:
        return np.asarray(self.stack.vindex[:, *np.unravel_index(places, self.stack.shape[1:])].compute().T)


def _uncovered(overlay: Overlay, stack: HostArray, block_info: Any) -> HostArray:
    _, (top, bottom), (left, right) = block_info[0]["array-location"]
    rows, columns = np.divmod(overlay.places, block_info[0]["shape"][2])
    within = (top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)
    stack = stack.copy()
    stack[:, rows[within] - top, columns[within] - left] = overlay.beneath[:, within]
    return stack


def light_of(inputs: ChunkedInputs, fit: Fit) -> Light | None:
    """If the fit follows uneven light: that of the whole image, just as it would be measured in memory."""
    if (gauge := fit.light_gauge) is None:
        return None
    shape = inputs.layers.shape
    patches = Patches.across(shape, spacing_ratios(inputs.spacing, shape), gauge.cell)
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
