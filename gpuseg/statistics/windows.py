"""Sliding windows, gathered on cells so that their cost does not grow with their radius."""

from ..backends.protocol import Array
from ..image.pixels import Pixels

CELLS_IN_RADIUS = 4
BOX_PASSES = 3


class SlidingWindow:
    """Three passes of a box: close to a Gaussian whose deviation is the radius."""

    def __init__(self, pixels: Pixels, radius: float, cell: float | None = None) -> None:
        self.pixels = pixels
        self.factors = pixels.factors(radius // CELLS_IN_RADIUS if cell is None else cell)
        self.radii = [
            round(radius / (step * n)) for step, n in zip(pixels.spacing, self.factors, strict=True)
        ]

    def smooth(self, cells: Array) -> Array:
        return self.pixels.backend.box_filter(cells, self.radii, BOX_PASSES)

    def side_sums(self, image: Array, mask: Array, order: int) -> Array:
        return self.smooth(
            self.pixels.backend.side_sums(image, mask, self.pixels.labels, self.factors, order)
        )
