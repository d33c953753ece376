"""What an editor keeps on the backend: the image as its fit sees it, the mask, and the marks."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..backends.protocol import Array
from ..image.hints import Window
from ..image.picture import Picture
from ..image.pixels import Pixels
from ..models import LocalContrast
from ..models.energy import written_out
from ..search.answers import Answer
from ..statistics.moments import mean_difference

FIT_WEIGHTS = (0.5, 4)
"""The least and the most of the force beside the image, each in units of its own roughness."""
CLEARER = 4
"""A force that parts the sides so many times more clearly than the image weighs as much."""
ROUGHNESS_CELL = 2


@dataclass(frozen=True, eq=False)
class Canvas(Pixels):
    """Its labels are the marks so far. They and the mask change in place."""

    terrain: Array
    """The image's channels and then the fit's force, in which even an invisible object has an edge."""
    mask: Array

    @classmethod
    def of(cls, picture: Picture, labels: Array, answer: Answer, mask: Array | None = None) -> Self:
        """The `answer` may be for a part of `picture`. Its mask is the first, unless another is given."""
        backend = picture.backend
        if mask is None:
            mask = answer.problem.picture.frame.whole(answer.mask)[picture.frame.window]
        mask = backend.expand(mask.copy(), labels, (1,) * mask.ndim)
        image = [] if picture.is_constant else [picture.image]
        terrain = backend.xp.concatenate([*image, _force(picture, answer)[None]])
        return cls(backend, labels.copy(), picture.spacing, picture.complete, terrain, mask)

    def around(self, window: Window, margin: float) -> Window:
        """`window`, wider on every side by so many pixels of the finest axis."""
        margins = (math.ceil(margin / step) for step in self.spacing)
        return tuple(
            slice(max(side.start - more, 0), min(side.stop + more, size))
            for side, more, size in zip(window, margins, self.shape, strict=True)
        )


def _force(picture: Picture, answer: Answer) -> Array:
    """The fit's force on `picture`. Where the fit has not looked, it is that of the background."""
    xp, fitted = picture.backend.xp, answer.problem.picture
    if answer.winner is None or answer.winner.evidence is None or picture.is_constant:
        return xp.zeros(picture.shape, "float32")
    force = written_out(answer.winner.evidence.force)
    if isinstance(answer.model, LocalContrast):
        # Its threshold drops inside a bright object, which would pass for an edge there.
        force = xp.maximum(
            force, (force * answer.mask).sum() / xp.maximum(answer.mask.sum(), 1).astype("float32")
        )
    force = force * _weight(picture, fitted, force[None], answer.mask)
    if picture is fitted:
        return force
    ground = fitted.counted & ~answer.mask
    level = float(xp.where(ground, force, 0).sum()) / max(int(ground.sum()), 1)
    return fitted.frame.whole(xp.where(fitted.counted, force, level), level)[picture.frame.window]


def _weight(picture: Picture, fitted: Picture, force: Array, mask: Array) -> float:
    def clarity(stack: Array) -> float:
        moments = fitted.backend.to_host(fitted.backend.moments(stack, mask, fitted.labels))
        return float(np.linalg.norm(mean_difference(moments))) / _roughness(fitted, stack)

    weight = np.clip(clarity(force) / max(CLEARER * clarity(fitted.image), 1e-9), *FIT_WEIGHTS)
    return float(weight) * _roughness(picture, picture.image) / _roughness(fitted, force)


def _roughness(pixels: Pixels, stack: Array) -> float:
    """The mean step between cells or, if that is zero, their whole range."""
    factors = pixels.factors(ROUGHNESS_CELL)
    steps = pixels.pooled(factors).sample(pixels.backend.pool(stack, pixels.labels, factors)).steps
    return float(steps.mean or stack.max() - stack.min()) or 1.0
