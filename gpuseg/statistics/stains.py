"""A tissue under two stains, whose nuclei are its darkest parts.

Its gaps and its red cells have sharper edges than they do. But gaps are only where the tissue is not, and
one channel mostly passes the counterstain, and so shows neither.
"""

import numpy as np

from ..image.intensities import of_unit_variance
from ..image.picture import Picture
from .contrast import merit_of
from .figures import convexity
from .remainders import ROUNDER
from .views import LEAST_SHARE, View, view_of

CLEAREST, TINT = 0.5, 0.85
"""A counterstain passes so much light in its clearest channel, and under that share of it in another."""


def is_counterstained(picture: Picture) -> bool:
    """Whether the usual colour is a tint of the brightest."""
    scale = picture.intensities
    kept = scale.matrix.any(0)
    if len(picture.image) != 3 or kept.sum() != 3 or (scale.low[kept] < 0).any():
        return False
    if scale.covariance.min() < 0:  # A stain darkens every channel, which false colour does not.
        return False
    shares = np.linalg.solve(scale.matrix[:, kept], np.median(picture.image_sample.pixels, 1) - scale.offset)
    passed = 1 - (1 - shares) * (1 - scale.low[kept] / scale.high[kept])
    return bool(passed.max() > CLEAREST and LEAST_SHARE < passed.min() < TINT * passed.max())


def view_of_nuclei(picture: Picture, cell: int) -> View | None:
    """Of brightness or of one channel, whichever outlines dark things best. Its cells hide chromatin."""
    scale = picture.intensities
    # Gaps are ragged, where colonies or grains on a coloured ground are round.
    if not is_counterstained(picture) or convexity(view_of(picture, scale.brightness, cell), 1) > ROUNDER:
        return None
    channels = (tuple(of_unit_variance(each, scale.covariance).tolist()) for each in np.eye(3))
    views = [view_of(picture, mixture, 2) for mixture in (scale.brightness, *channels)]
    best = max(views, key=lambda view: merit_of(view.verdict(-1)))
    return best if 2 * best.verdict(-1).agreement > best.verdict(1).agreement else None
