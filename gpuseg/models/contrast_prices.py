"""What `LocalContrast` charges for a boundary: enough to clear the noise, too little to erase the objects."""

import math

import numpy as np

from ..backends.protocol import Faces, HostArray
from ..image.summaries import BEYOND_CHANCE, BIN_CENTRES, Sample
from ..statistics.agreement import Profile, white_gains
from ..statistics.views import View
from .contrast_criterion import ContrastCriterion
from .energy import Price, halving

NOISE_PRICE = 6.0
"""In nats, for a face along each axis together. A nat is the noise's variance over the contrast."""
LEAST_PRICE = 0.05
"""Of the contrast, so that clean images are smoothed too."""
MOST_PRICE = 0.5
"""Of what the objects gain for each face, so that the price cannot erase what the score has chosen."""
REFUND = 0.5
"""Of what the objects pay beyond that, against dust. With more, the dust of the draft would stay too."""
MOST_CORRELATED = 1.25
"""The noise that is priced is at most this many mean steps between neighbours."""


def white_noise(view: View, noise: HostArray) -> float:
    """The deviation of white noise in pixels that would give this noise in the view's gradient."""
    white = math.sqrt(np.square(noise).sum() / np.square(white_gains(view.excerpt.pixels)[1]).sum())
    # In a crowd the ground's slopes are the objects' tails, which the steps between pixels hardly notice.
    steps = Sample(view.sample.neighbourhoods[:, :1]).steps
    return min(white, MOST_CORRELATED * steps.mean) * math.sqrt(math.prod(view.excerpt.factors))


def typical_contrast(profile: Profile, criterion: ContrastCriterion, quantile: float = 0.75) -> float:
    """Of the objects' heights. By default it is above the median, since their rims are lower."""
    return max(height_above(profile, criterion.floor, quantile), criterion.floor / criterion.edge_share)


def height_above(profile: Profile, floor: float, quantile: float) -> float:
    """That quantile of the values over the floor."""
    below = (profile.values.counts * (floor < BIN_CENTRES)).cumsum()
    return float(BIN_CENTRES[(below >= quantile * below[-1]).argmax()])


def boundary_prices(
    view: View, profile: Profile, criterion: ContrastCriterion, noise: float
) -> tuple[tuple[Price, ...], float]:
    """And the `Energy.inertia`, without which the price against dust would erase small objects."""
    contrast, floor, image = typical_contrast(profile, criterion), criterion.floor, view.excerpt.image
    gain = profile.values.counts @ np.minimum(
        BIN_CENTRES - floor, (1 - criterion.edge_share) * BIN_CENTRES
    ).clip(0)
    outline = max(profile.boundary[profile.bin_of(floor)], 1) / view.cell
    most = MOST_PRICE * gain / outline
    faces = [1 / step for step, size in zip(image.spacing, image.shape, strict=True) if size > 1] or [1]
    against_noise = NOISE_PRICE * noise**2 / contrast / sum(faces)
    price = min(max(against_noise, LEAST_PRICE * contrast), most or floor)

    def against_dust(cell: int) -> float:
        """A lone cell of noise must not be able to pay for its boundary."""
        reach = BEYOND_CHANCE * noise / math.sqrt(math.prod(image.factors(cell)))
        return cell * (reach - criterion.lowest_floor) / Faces(faces).grip

    prices = tuple(Price(cell, float(max(price, against_dust(cell)))) for cell in halving(view.cell))
    area = max(profile.values.counts @ (floor < BIN_CENTRES), 1)
    return prices, float(REFUND * max(against_dust(1) - most, 0) * outline / area)
