"""A few adjacent pixels that lie far beyond all the rest."""

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture
from .mottle import measure_mottle

FAR_BEYOND, BEYOND_SPECKLE = 0.75, 2.0
"""In spans of the sample. A billion Gaussian values reach 0.5 beyond, and exponential ones 2."""


def farthest_end(picture: Picture) -> tuple[HostArray, HostArray] | None:
    """If an end of a channel's range lies far beyond the bulk: a linear force that is negative halfway there.

    That shows a speck too small for any average. Lone hot pixels do not count, since they widen no range.
    """
    bulk, ends = picture.image_sample.percentiles, picture.intensities.ends
    beyond = (ends - bulk) * [-1, 1] / np.maximum(np.ptp(bulk, axis=1, keepdims=True), 1e-12)
    if beyond.max() < FAR_BEYOND or (
        beyond.max() < BEYOND_SPECKLE and measure_mottle(picture).law.is_speckle
    ):
        return None
    channel, end = np.unravel_index(beyond.argmax(), beyond.shape)
    outward, halfway = 2 * end - 1, (ends + bulk)[channel, end] / 2
    return -outward * np.eye(len(bulk))[[channel]], np.array([outward * halfway])
