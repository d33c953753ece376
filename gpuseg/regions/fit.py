"""The regions of one image, as a criterion for others."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.intensities import Intensities
from ..image.picture import Picture
from ..models.codec import Codec
from ..statistics.quantisers import Codebook, EqualBins
from .criteria import Criterion, Densities, Levels
from .moves import settle
from .shading import Shading

BINDING = 1e3
"""The cost of going against a seed, in faces at the usual price."""


@dataclass(frozen=True, eq=False)
class RegionFit:
    """The statistics of several regions, as `gpuseg.partition` found them. ``len`` counts the regions.

    Passed as its ``regions``, it judges any image with the same channels and units by this one
    criterion, and with the same numbers. It is a few kilobytes and holds no image.
    """

    intensities: Intensities = field(repr=False)
    criterion: Criterion = field(repr=False)
    follows_light: bool

    @classmethod
    def blank(cls, intensities: Intensities, count: int) -> "RegionFit":
        """For an image that says nothing: no pixel prefers any region."""
        channels = len(intensities.matrix)
        return cls(intensities, Levels(np.zeros((1, channels)), np.zeros((count, 1)), 0, 0, 1), False)

    def __len__(self) -> int:
        return len(self.criterion)

    def __repr__(self) -> str:
        kind = "brightness" if isinstance(self.criterion, Levels) else self.criterion.features
        kind = "distribution" if kind == "intensity" else kind
        return f"<RegionFit of {len(self)} regions by {kind}{', under uneven light' * self.follows_light}>"

    def costs(self, picture: Picture, shading: Shading | None, places: Sequence[HostArray]) -> Array:
        if picture.is_constant:
            return picture.backend.xp.zeros((len(self), *picture.shape), "float32")
        criterion, backend, image = self.criterion, picture.backend, picture.image
        if isinstance(criterion, Levels):
            image = backend.mix(image, criterion.whitening, np.zeros(len(criterion.whitening)))
            image = image if shading is None else shading.off_image(backend, image, places)
        return criterion.costs(picture, image)

    def labels(
        self,
        picture: Picture,
        shading: Shading | None,
        places: Sequence[HostArray],
        seeds: Array | None,
        smoothness: float,
    ) -> Array:
        """uint8, from 1, and 0 where the picture is ignored."""
        xp = picture.backend.xp
        if len(self) == 1:
            return picture.counted.astype("uint8")
        costs = self.costs(picture, shading, places)
        if seeds is not None:
            painted = xp.flatnonzero(seeds)
            is_other = seeds.take(painted) != xp.arange(1, len(self) + 1)[:, None]
            costs.reshape(len(self), -1)[:, painted] = is_other.astype("float32") * BINDING
        regions = settle(picture, costs, self.criterion.coarsest, smoothness) + 1
        regions = regions if seeds is None else xp.where(seeds == 0, regions, seeds)
        return regions if picture.complete else regions * picture.counted

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, which holds no code. Every later version of gpuseg opens it."""
        _CODEC.save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "RegionFit":
        """Read what `save` wrote.

        Raises
        ------
        ValueError
            If the file holds anything else.
        """
        fit: RegionFit = _CODEC.load(path)
        return fit

    # A pickle holds the saved form too, so that it outlives the layout of these classes.
    def __getstate__(self) -> str:
        return _CODEC.to_json(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(vars(_CODEC.from_json(state)))


_CODEC = Codec(
    "gpuseg region fit",
    version=2,
    kinds={
        "region fit": RegionFit,
        "intensities": Intensities,
        "equal bins": EqualBins,
        "codebook": Codebook,
        "levels": Levels,
        "densities": Densities,
    },
)
