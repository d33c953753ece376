"""An image with its hints and its true mask."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gpuseg.backends.protocol import Array, HostArray


@dataclass(frozen=True)
class Case:
    image: Array
    """Channels, if any, are last."""
    truth: HostArray
    scored: HostArray | bool = True
    box: tuple[int, ...] | None = None
    seeds: HostArray | None = None
    roi: HostArray | None = None

    @property
    def hints(self) -> dict[str, Any]:
        return {"box": self.box, "seeds": self.seeds, "roi": self.roi}

    @property
    def is_colour(self) -> bool:
        return self.image.ndim > self.truth.ndim

    @property
    def window(self) -> tuple[slice, ...]:
        """The box as an index, or the whole image."""
        ndim = self.truth.ndim
        return (slice(None),) * ndim if self.box is None else tuple(map(slice, self.box, self.box[ndim:]))

    def confine(self, mask: HostArray) -> HostArray:
        """`mask` less what the box or the region of interest rules out."""
        confined = np.zeros_like(mask)
        confined[self.window] = mask[self.window]
        return confined if self.roi is None else confined & self.roi

    def dice(self, mask: HostArray) -> float:
        found, truth = mask & self.scored, self.truth & self.scored
        total = np.count_nonzero(found) + np.count_nonzero(truth)
        return 2 * np.count_nonzero(found & truth) / total if total else 1.0
