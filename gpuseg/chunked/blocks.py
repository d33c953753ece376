"""The size of the blocks that are solved, and of the halo around them."""

import math

HALO = {2: 32, 3: 16}
"""In pixels of the finest axis. Beyond this, cutting the image no longer moves the boundary."""
MOST_HALO_GROWTH = 4
COARSEST_CELL = 4
LEAST_SIDE_IN_HALOS = 4
MOST_PIXELS = 1 << 22


def halo_depths(shape: tuple[int, ...], spacing: tuple[float, ...], smoothness: float) -> tuple[int, ...]:
    """Pixels of halo along each axis. A dearer boundary is felt from farther away."""
    reach = HALO[len(shape)] * min(max(smoothness, 1), MOST_HALO_GROWTH) * min(spacing)
    return tuple(COARSEST_CELL * math.ceil(reach / step / COARSEST_CELL) for step in spacing)


def block_sides(shape: tuple[int, ...], chunk: tuple[int, ...], halo: tuple[int, ...]) -> tuple[int, ...]:
    """The chunk's sides, multiplied until the halo is a small part, or halved until a block is small."""
    least = [LEAST_SIDE_IN_HALOS * depth for depth in halo]
    sides = [
        min(side * math.ceil(floor / side), size)
        for side, floor, size in zip(chunk, least, shape, strict=True)
    ]
    while math.prod(sides) > MOST_PIXELS:
        longest = max(range(len(sides)), key=lambda axis: sides[axis] / least[axis])
        sides[longest] = math.ceil(sides[longest] / 2)
    return tuple(sides)
