"""Where a mask's boundary runs between the pixels."""

import numpy as np

from ..backends.protocol import Array, Backend, HostArray, Label
from ..image.loading import spacing_ratios
from ..image.picture import Picture

CELL = 4
"""The two sides' values are taken over a box of three such cells."""
REACH = 3 * CELL
"""Of the levels, in pixels."""
TRUSTED_STEP = 2.0
"""Where the step across the boundary is this many times the noise, the image and the mask weigh alike."""
LEAST_LEVEL = 0.005
NEAR, SWEEPS = 2.5, 3
"""In pixels. Farther off, a distance is measured from the pixels of the other side."""


def boundary_levels(picture: Picture, mask: Array) -> Array:
    """From -1/2 inside to 1/2 outside, with the mask's signs, and crossing zero where the edge is.

    Where the image shows no edge above its noise, that is the mask's own staircase, smoothed.
    """
    backend, xp = picture.backend, picture.backend.xp
    free, quarters = xp.zeros(mask.shape, "uint8"), [0.25] * mask.ndim
    levels = backend.blur(0.5 - mask.astype("float32"), free, quarters)
    is_rim = abs(levels) < 0.499
    levels, rim = backend.blur(levels, free, quarters), xp.flatnonzero(is_rim)
    on_rim = levels.take(rim)
    if not picture.is_constant:
        trust, seen = _levels_in_image(picture, mask, is_rim, rim)
        on_rim += trust * picture.counted.take(rim) * (seen - on_rim)
    signs = 1 - 2 * mask.take(rim).astype("float32")
    levels.reshape(-1)[rim] = signs * (signs * on_rim).clip(LEAST_LEVEL, 0.5)
    return levels


def _levels_in_image(picture: Picture, mask: Array, is_rim: Array, rim: Array) -> tuple[Array, Array]:
    """For each pixel of the rim: how far the image is to be trusted, and the level that it gives."""
    backend, xp = picture.backend, picture.backend.xp
    image = xp.stack([backend.blur(channel, picture.labels, [0.2] * mask.ndim) for channel in picture.image])
    factors = tuple(min(CELL, size) for size in mask.shape)
    places = xp.unravel_index(rim, mask.shape)
    cells = tuple(place // factor for place, factor in zip(places, factors, strict=True))

    def sides_near(ignored: Array) -> tuple[Array, Array, Array]:
        """The middle of the two sides' means, the step from outside to inside, and whether both are there."""
        labels = picture.labels | ignored.astype("uint8") * Label.IGNORED
        sums = backend.box_filter(backend.side_sums(image, mask, labels, factors, 1), [1] * mask.ndim, 1)
        sums = sums[(slice(None), *cells)].reshape(2, 1 + len(image), len(rim))
        inside, outside = sums[:, 1:] / xp.maximum(sums[:, :1], 1e-6)
        return (inside + outside) / 2, inside - outside, (sums[:, 0] > 1e-3).all(0)

    (middle, step, is_seen), (halfway, contrast, has_cores) = sides_near(~is_rim), sides_near(is_rim)
    squared = xp.square(step).sum(0) + 1e-12
    # Halfway up a wide edge may lie pixels from the mask's boundary, which must not be left.
    sharpness = xp.sqrt(squared / (xp.square(contrast).sum(0) + 1e-12))
    middle += has_cores * (2 * sharpness).clip(0, 1) * (halfway - middle)
    levels = ((middle - image[(slice(None), *places)]) * step).sum(0) / (2 * squared)
    noise = float(picture.image_sample.steps.median)
    return is_seen * squared / (squared + (TRUSTED_STEP * noise) ** 2 + 1e-6), levels


def distance_to_zero(backend: Backend, levels: Array, spacing: tuple[float, ...]) -> Array:
    """Signed as `levels` are."""
    ratios = spacing_ratios(spacing, levels.shape)
    reach = max(NEAR, *ratios)
    near = backend.reinitialise(levels, ratios, SWEEPS, reach)
    far = backend.signed_distance(levels < 0, ratios)
    finest = min((step for step, size in zip(spacing, levels.shape, strict=True) if size > 1), default=1.0)
    return backend.xp.where(abs(near) < reach, near, far) * finest


def curves_at_zero(levels: HostArray) -> list[HostArray]:
    from skimage.measure import find_contours

    return list(find_contours(-levels, 0, fully_connected="high")) if min(levels.shape) > 1 else []


def mesh_at_zero(levels: HostArray, spacing: tuple[float, ...]) -> tuple[HostArray, HostArray]:
    from skimage.measure import marching_cubes

    if min(levels.shape) < 2 or not levels.min() < 0 < levels.max():
        return np.empty((0, 3)), np.empty((0, 3), np.int32)
    vertices, faces, _, _ = marching_cubes(levels, 0, gradient_direction="descent")
    return vertices * np.array(spacing), faces
