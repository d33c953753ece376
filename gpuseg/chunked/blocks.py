"""The sizes of the pieces that are held in memory: blocks, their halos, and tiles."""

import math

import dask.array as da

from ..image.hints import Window

HALO = {2: 32, 3: 16}
"""In pixels of the finest axis. Beyond this, cutting the image no longer moves the boundary."""
MOST_HALO_GROWTH = 4
COARSEST_CELL = 4
LEAST_SIDE_IN_HALOS = 4
BLOCK_PIXELS = 1 << 22
TILE_SIDE = {2: 32, 3: 16}
USUAL_CHANNELS = 4


def halo_depths(
    shape: tuple[int, ...], spacing: tuple[float, ...], smoothness: float, force_reach: float = 0
) -> tuple[int, ...]:
    """Pixels of halo along each axis. A dearer boundary is felt from farther away."""
    finest = min((step for step, size in zip(spacing, shape, strict=True) if size > 1), default=1)
    reach = HALO[_dimensions(shape)] * min(max(smoothness, 1), MOST_HALO_GROWTH)
    reach = max(reach, force_reach + reach / 2)
    cells = (math.ceil(round(reach * finest / step, 3) / COARSEST_CELL) for step in spacing)
    return tuple(COARSEST_CELL * max(count, 1) for count in cells)


def block_sides(shape: tuple[int, ...], chunk: tuple[int, ...], halo: tuple[int, ...]) -> tuple[int, ...]:
    """The chunk's sides, multiplied until the halo is a small part, or halved until a block is small.

    `shape` and `chunk` have channels first.
    """
    least = [LEAST_SIDE_IN_HALOS * depth for depth in halo]
    sides = [
        min(side * math.ceil(floor / side), size)
        for side, floor, size in zip(chunk[1:], least, shape[1:], strict=True)
    ]
    while math.prod(sides) > affordable(BLOCK_PIXELS, shape[0]):
        longest = max(range(len(sides)), key=lambda axis: (sides[axis] - 1) / least[axis])
        sides[longest] = math.ceil(sides[longest] / 2)
    return tuple(sides)


def tile_sides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(min(TILE_SIDE[_dimensions(shape)], size) for size in shape)


def affordable(pixels: int, channels: int) -> int:
    """A budget of pixels, cut down for an image of many channels."""
    return pixels // math.ceil(channels / USUAL_CHANNELS)


def in_whole_image(
    part: da.Array, window: Window, shape: tuple[int, ...], block: tuple[int, ...]
) -> da.Array:
    """A window's part in its place among zeros. Dask's `pad` would use chunks as small as it throughout."""
    for axis, (side, size) in enumerate(zip(window, shape, strict=True)):
        if part.shape[axis] < size:
            wider = (*part.shape[:axis], size, *part.shape[axis + 1 :])
            zeros, leading = da.zeros(wider, dtype=part.dtype, chunks=block), [slice(None)] * axis
            before, after = zeros[(*leading, slice(side.start))], zeros[(*leading, slice(side.stop, None))]
            part = da.concatenate([before, part, after], axis).rechunk(zeros.chunks)
    return part


def _dimensions(shape: tuple[int, ...]) -> int:
    """A volume of one slice is a picture."""
    return 3 if len(shape) == 3 and min(shape) > 1 else 2
