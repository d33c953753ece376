"""Applying one fit to every block."""

from dataclasses import dataclass, replace
from typing import Any

import dask.array as da
import numpy as np

from ..backends.protocol import HostArray
from ..engine.settings import check_settings
from ..models import Fit
from ..search.answers import find_answer
from ..solvers import Convex
from ..statistics.light import Light
from .blocks import halo_depths
from .halos import Place, map_with_halo
from .inputs import ChunkedInputs
from .layers import Layers
from .surroundings import light_of


def solve_blocks(inputs: ChunkedInputs, fit: Fit, options: dict[str, Any]) -> da.Array:
    """The lazy mask of the inputs' window. `options` reach `check_settings` as given, on each worker."""
    given = {
        name: layer
        for name, layer in inputs.layers._replace(init=None)._asdict().items()
        if layer is not None
    }
    solver = _BlockSolver(replace(inputs, layers=Layers(None)), fit, None, options, tuple(given))
    # A fit that does not suit the image should fail now, and not on a worker.
    solver.mask(Layers(np.zeros((len(inputs.layers.image), *[2] * len(inputs.shape)))), ())
    halo = halo_depths(inputs.shape, inputs.spacing, options["smoothness"], fit.reach)
    solver = replace(solver, light=light_of(inputs, fit))
    return map_with_halo(solver, list(given.values()), inputs.block, halo, bool)


@dataclass(frozen=True)
class _BlockSolver:
    inputs: ChunkedInputs
    """Without its layers, which have no place in a task."""
    fit: Fit
    light: Light | None
    options: dict[str, Any]
    names: tuple[str, ...]

    def __call__(self, place: Place, *layers: HostArray) -> HostArray:
        block = Layers(**dict(zip(self.names, layers, strict=True)))
        return self._solve(block, place.corner)[place.core].copy()

    def _solve(self, block: Layers, corner: tuple[int, ...]) -> HostArray:
        marks = block.marks()
        if not marks["allowed"].any():
            return np.zeros(block.shape, bool)
        if not self.options["solver"].is_local:
            return self.mask(block, corner)
        # Such a solver moves a boundary that is already there, which neighbouring blocks must agree on.
        start = self.mask(block, corner, solver=Convex())
        has_boundary = start.any() and (marks["counted"] & ~start).any()
        return self.mask(block._replace(init=start), corner) if has_boundary else start

    def mask(self, block: Layers, corner: tuple[int, ...], **changes: Any) -> HostArray:
        settings = check_settings(self.fit, **self.options | changes)
        problem = self.inputs.load(block, settings.backend, self.fit.intensities)
        frame = problem.picture.frame
        if self.light is not None:
            origin = [start + side.start for start, side in zip(corner, frame.window, strict=True)]
            settings = replace(settings, model=self.fit.lit_by(self.light.seen_from(origin)))
        with problem.picture:
            return settings.backend.to_host(frame.whole(find_answer(problem, settings).mask))
