"""What `gpuseg.partition` does with a Dask array: one fit from an overview, applied to every block."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.base import compute

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray
from ..engine.settings import check_settings
from ..image.arrays import upload
from ..image.hints import check_layer
from ..image.picture import Picture
from ..regions.cells import places_in
from ..regions.requests import Request
from ..regions.search import Proposal
from ..results.partition import Partition
from ..results.source import Source
from .blocks import halo_depths, tile_sides
from .halos import Place, map_with_halo, summarise_with_halo
from .inputs import HOST, ChunkedInputs, check_chunked_inputs, stand_in
from .layers import Layers
from .result import ChunkedResult
from .samples import overview
from .surroundings import surveyed

DABS_SEEN = 6
"""Of each region, in as many blocks, by the overview."""


class ChunkedPartition(Partition):
    """A `Partition` whose ``labels`` are a lazy Dask array. ``fractions`` computes them."""

    _result_type = ChunkedResult

    def _sizes(self) -> HostArray:
        return da.histogram(self.labels, np.arange(1, len(self) + 2))[0].compute()


def partition_chunked(
    image: da.Array, request: Request, seeds: Any, backend: str | Backend, **description: Any
) -> ChunkedPartition:
    """`description` holds the arguments of `check_inputs`."""
    settings = check_settings(smoothness=request.smoothness, backend=backend)
    inputs = check_chunked_inputs(image, settings, **description)
    source, dabs = Source(inputs.layers.image, inputs.window, inputs.has_channels), []
    if seeds is not None:
        check_layer("seeds", stand_in("seeds", seeds := da.asarray(seeds)), inputs.shape, HOST)
        dabs = _dabs(request, seeds := seeds.rechunk(inputs.block), inputs.block)

    inputs, survey = surveyed(inputs, keeps_surround=True)
    if not survey.landmarks["counted"].pixels:
        raise ValueError("image has no finite pixel: all are NaN, infinite, masked or outside roi")
    layers, sides = inputs.layers._replace(seeds=seeds), tile_sides(inputs.shape)
    corners = [
        survey.landmarks["counted"].corner,
        *survey.outliers().tolist(),
        *(np.subtract(dabs, np.array(sides) // 2) if dabs else ()),
    ]
    cuts = overview(survey.occupied, sides, corners, channels=len(layers.image))
    (sample,) = compute(layers.map(cuts.take))
    solver = _BlockSolver(replace(inputs, layers=Layers(None)), request, backend, places_in(inputs.shape))
    places = [along[kept] for along, kept in zip(solver.places, cuts.kept, strict=True)]
    # Without gutters, since the steps across the cuts show the light best.
    found = solver.fit(sample, places)

    given = {name: layer for name, layer in layers._asdict().items() if layer is not None}
    halo = halo_depths(inputs.shape, inputs.spacing, request.smoothness, found.fit.criterion.reach)
    solve = partial(solver.labels, found, tuple(given))
    labels = map_with_halo(solve, list(given.values()), inputs.block, halo, np.uint8)
    return ChunkedPartition(
        labels, found.fit, found.confidence, settings.backend.name, inputs.spacing, backend, source
    )


def _dabs(request: Request, seeds: da.Array, block: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Places in a few dabs of each region."""
    by_block = (
        summarise_with_halo(partial(_dabs_in, request), [seeds], block, (0,) * len(block)).compute().ravel()
    )
    regions = sorted({region for found in by_block for region in found})
    places = [[found[region] for found in by_block if region in found] for region in regions]
    return [place for each in places for place in each[:: -(-len(each) // DABS_SEEN)]]


def _dabs_in(request: Request, place: Place, seeds: HostArray) -> dict[int, tuple[int, ...]]:
    painted = (np.argwhere(seeds == region) for region in range(1, request.count_in(seeds) + 1))
    return {region: tuple(at[len(at) // 2] + place.start) for region, at in enumerate(painted, 1) if len(at)}


@dataclass(frozen=True)
class _BlockSolver:
    inputs: ChunkedInputs
    """Without its layers, which have no place in a task."""
    request: Request
    backend: str | Backend
    places: list[HostArray]

    def fit(self, sample: Layers, places: list[HostArray]) -> Proposal:
        picture, seeds, places = self._load(sample, self.request.intensities, places)
        found = self.request.answer(picture, seeds, places)
        if found.least_share:
            self.request.labels(found, picture, seeds, places)  # A count that is not borne out fails now.
        return found

    def labels(self, found: Proposal, names: tuple[str, ...], place: Place, *layers: HostArray) -> HostArray:
        block = Layers(**dict(zip(names, layers, strict=True)))
        if not block.counted().any():
            return np.zeros(block.shape, np.uint8)[place.core]
        places = [along[start:] for along, start in zip(self.places, place.corner, strict=True)]
        picture, seeds, places = self._load(block, found.fit.intensities, places)
        labels = found.fit.labels(picture, found.shading, places, seeds, self.request.smoothness)
        return picture.backend.to_host(picture.frame.whole(labels))[place.core].copy()

    def _load(
        self, part: Layers, intensities: Any, places: list[HostArray]
    ) -> tuple[Picture, Any, list[HostArray]]:
        picture = self.inputs.load(
            part._replace(seeds=None), select_backend(self.backend), intensities
        ).picture
        window = picture.frame.window
        seeds = None if part.seeds is None else upload(part.seeds[window], picture.backend, "uint8")
        return picture, seeds, [along[side] for along, side in zip(places, window, strict=True)]
