"""Boundary weights: the share of the full price that a face costs, which is less on an edge."""

from dataclasses import dataclass

from ..backends.formulas import squared_steps
from ..backends.protocol import Array
from ..image.picture import Picture, measured_once
from ..image.pixels import Pixels

LEAST_SQUARED_STEP = 1e-4


@measured_once
def on_cells(picture: Picture, grid: Pixels, factors: tuple[int, ...]) -> tuple[Array, Array]:
    """The image on a grid of cells, and its `Backend.typical_steps` there."""
    backend = picture.backend
    image = picture.image if max(factors) == 1 else backend.pool(picture.image, picture.labels, factors)
    return image, backend.typical_steps(image, grid.labels)


def contrast_weights(picture: Picture, grid: Pixels, factors: tuple[int, ...]) -> Array:
    """Nearly free where two cells differ by much more than is usual. Suits photographs."""
    image, typical = on_cells(picture, grid, factors)
    return picture.backend.edge_shares(image, grid.labels, typical, 0.05)


@dataclass(frozen=True)
class GradientWeights:
    """Cheap where the blurred image's slope stands out from the usual one. Suits noisy images."""

    usual: float

    @classmethod
    def of(cls, picture: Picture) -> "GradientWeights":
        return cls(max(float(picture.distribution(squared_slopes(picture)).median), LEAST_SQUARED_STEP))

    def __call__(self, picture: Picture, grid: Pixels, factors: tuple[int, ...]) -> Array:
        slopes = picture.backend.pool(squared_slopes(picture), picture.labels, factors)
        return picture.backend.xp.stack([0.1 + 0.9 / (1 + slopes / (4 * self.usual))] * slopes.ndim)


@measured_once
def squared_slopes(picture: Picture, blur: float = 1) -> Array:
    return squared_steps(picture.backend.xp, picture.blur(picture.image, blur), picture.labels).sum(axis=0)
