"""A look at one uncut window, since a sample's strips are too narrow to show that rims enclose anything."""

from dataclasses import replace

import numpy as np
from dask.base import compute

from ..backends.protocol import Backend, HostArray
from ..models import Fit
from ..models.contrast_criterion import ContrastCriterion
from ..models.contrast_fitting import fit_contrast
from ..statistics.excerpts import MOST_PIXELS
from ..statistics.rims import RIM
from .blocks import affordable
from .inputs import ChunkedInputs
from .layers import Layers
from .samples import SAMPLE_PIXELS, Cuts


def with_whole_objects(fit: Fit, inputs: ChunkedInputs, backend: Backend, cuts: Cuts, seen: HostArray) -> Fit:
    """With that window's pockets or thresholds, if the fit has `seen` only parts of objects in the sample."""
    own = fit.criterion
    if not isinstance(own, ContrastCriterion) or not _is_thin(seen, RIM / 2 * own.cell):
        return fit
    ndim, room = max(2, seen.squeeze().ndim), affordable(SAMPLE_PIXELS, len(inputs.layers.image))
    side = round(min(MOST_PIXELS[ndim] * own.cell**ndim, room) ** (1 / ndim))
    starts = np.clip(
        cuts.in_image(_densest(seen)) - side // 2, 0, np.maximum(np.subtract(inputs.layers.shape, side), 0)
    )
    window = tuple(slice(start, start + side) for start in starts.tolist())
    (layers,) = compute(Layers(inputs.layers.image, inputs.layers.roi).map(lambda layer: layer[..., *window]))
    with inputs.load(layers, backend, fit.intensities).picture as picture:
        found = fit_contrast(picture, own.sign)
    if found is None or (near := found.criterion).mixture != own.mixture:
        return fit
    if near.widest_pocket:
        return replace(fit, criterion=replace(own, widest_pocket=near.widest_pocket * near.cell / own.cell))
    # The light stays that of the whole image.
    bodies = replace(own, cell=near.cell, edge_share=near.edge_share, floor=near.floor, usual=near.usual)
    are_parts = found.holds_parts and 2 * near.floor < own.floor
    return replace(fit, criterion=bodies, prices=found.prices, inertia=found.inertia) if are_parts else fit


def _is_thin(mask: HostArray, thickness: float) -> bool:
    faces = sum(np.count_nonzero(np.diff(mask, axis=axis)) for axis in range(mask.ndim))
    return bool(np.count_nonzero(mask) < thickness * faces)


def _densest(mask: HostArray) -> tuple[int, ...]:
    """One of its pixels, amid many others."""
    from scipy.ndimage import uniform_filter

    density = uniform_filter(
        mask.astype(np.float32), np.maximum(np.array(mask.shape) // 8, 1), mode="constant"
    )
    return tuple(map(int, np.unravel_index((density * mask).argmax(), mask.shape)))
