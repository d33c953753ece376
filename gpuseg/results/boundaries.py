"""Where a mask's boundary runs between the pixels."""

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..image.loading import spacing_ratios
from ..image.picture import Picture

CELL = 4
"""The two sides' values are taken over a box of three such cells."""
REACH = 3 * CELL
"""Of the levels, in pixels."""
TRUSTED_STEP = 2.0
"""Where the step across the boundary is this many times the noise, the image and the mask weigh alike."""
NEAR, SWEEPS = 2.5, 3
"""In pixels. Farther off, a distance is measured from the pixels of the other side."""


def boundary_levels(picture: Picture, mask: Array) -> Array:
    """From -1/2 inside to 1/2 outside, with the mask's signs, and crossing zero where the edge is.

    Where the image shows no edge above its noise, that is the mask's own staircase, smoothed.
    """
    image = picture.backend.xp.zeros((1, *mask.shape), "float32") if picture.is_constant else picture.image
    factors = tuple(min(CELL, size) for size in mask.shape)
    noise = 0.0 if picture.is_constant else TRUSTED_STEP * float(picture.image_sample.steps.median)
    return picture.backend.boundary_levels(image, mask, picture.labels, factors, noise)


def distance_to_zero(backend: Backend, levels: Array, mask: Array, spacing: tuple[float, ...]) -> Array:
    """Signed as `levels` are, which are negative on `mask`."""
    ratios = spacing_ratios(spacing, levels.shape)
    finest = min((step for step, size in zip(spacing, levels.shape, strict=True) if size > 1), default=1.0)
    reach = max(NEAR, *ratios)
    distances = backend.signed_distance(
        mask, ratios, near=backend.reinitialise(levels, ratios, SWEEPS, reach), reach=reach
    )
    return distances if finest == 1 else distances * finest


def curves_at_zero(levels: HostArray) -> list[HostArray]:
    from skimage.measure import find_contours

    return list(find_contours(-levels, 0, fully_connected="high")) if min(levels.shape) > 1 else []


def mesh_at_zero(levels: HostArray, spacing: tuple[float, ...]) -> tuple[HostArray, HostArray]:
    from skimage.measure import marching_cubes

    if min(levels.shape) < 2 or not levels.min() < 0 < levels.max():
        return np.empty((0, 3)), np.empty((0, 3), np.int32)
    vertices, faces, _, _ = marching_cubes(levels, 0, gradient_direction="descent")
    return vertices * np.array(spacing), faces
