"""The arguments that say which regions to find, checked before any work; and the way from them to a fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from ..backends.protocol import Array, HostArray
from ..checks import check_choice, check_integer, check_number
from ..image.intensities import Intensities
from ..image.picture import Picture
from ..statistics.excerpts import blurred
from .by_level import light_for
from .clusters import MOST_REGIONS
from .criteria import Levels
from .fit import RegionFit
from .search import Features, Proposal, not_borne_out, propose, propose_for_seeds

ERASED = 0.05
"""Of what a region seemed to hold."""


@dataclass(frozen=True)
class Request:
    regions: int | RegionFit | None
    features: Features
    smoothness: float

    def __post_init__(self) -> None:
        if self.regions is not None and not isinstance(self.regions, RegionFit):
            check_integer("regions", self.regions, 1, MOST_REGIONS)
        check_choice("features", self.features, get_args(Features))
        check_number("smoothness", self.smoothness)

    @property
    def intensities(self) -> Intensities | None:
        """The scale that a fit brings with it."""
        return self.regions.intensities if isinstance(self.regions, RegionFit) else None

    def count_in(self, seeds: Array) -> int:
        """The greatest number in seeds, or in a block of them."""
        most = len(self.regions) if isinstance(self.regions, RegionFit) else self.regions or MOST_REGIONS
        if (stray := seeds != seeds.clip(0, most).round()).any():
            raise ValueError(
                f"seeds holds the value {float(seeds[stray][0]):g}; "
                f"use 0 for unknown, and 1 to {most} for regions"
            )
        return int(seeds.max())

    def answer(self, picture: Picture, seeds: Array | None, places: Sequence[HostArray]) -> Proposal:
        if isinstance(regions := self.regions, RegionFit):
            if regions.follows_light and isinstance(regions.criterion, Levels):
                return Proposal(regions, light_for(picture, regions.criterion, places), math.nan)
            return Proposal(regions, None, math.nan)
        if seeds is None:
            return propose(picture, regions, self.features, places)
        if (count := regions or int(seeds.max())) < 2:
            raise ValueError("seeds must mark at least two regions, numbered from 1; or leave seeds out")
        return propose_for_seeds(picture, seeds, count, self.features, places)

    def labels(
        self, found: Proposal, picture: Picture, seeds: Array | None, places: Sequence[HostArray]
    ) -> Array:
        """A count is refused if a region is all edge, as the blurred rim between two others is."""
        labels = found.fit.labels(picture, found.shading, places, seeds, self.smoothness)
        if self.regions and found.least_share and self.smoothness <= 1:
            count = len(found.fit)
            sizes = np.array([_inner_pixels(picture, labels == region) for region in range(1, count + 1)])
            if (erased := sizes < ERASED * found.least_share * int(picture.counted.sum())).any():
                raise not_borne_out(count, count - erased.sum())
        return labels


def _inner_pixels(picture: Picture, mask: Array) -> int:
    return int(((blurred(picture, mask.astype("float32")) > 0.99) & mask).sum())
