"""Where an roi follows a specimen's outline, its outer pixels are blurred with what lies beyond."""

from dataclasses import replace

import numpy as np

from ..backends.protocol import Array, HostArray, Label
from ..image.picture import Picture, measured_once

LAYERS = 8
"""Of one pixel each, from the border inward. A fade reaches no deeper."""
SLIGHT = 0.25
"""Of the image's deviation. A layer that is off by less may stand for its regions."""


@measured_once
def layers(picture: Picture) -> Array | None:
    """Each pixel's layer, from 0 to `LAYERS`. The image's own border makes none, so there may be none."""
    frame, backend = picture.frame, picture.backend
    if picture.complete and picture.shape == frame.shape:
        return None
    around = [slice(max(side.start - 1, 0), side.stop + 1) for side in frame.window]
    counted = backend.xp.ascontiguousarray(frame.whole(picture.counted)[tuple(around)])
    within = (
        slice(side.start - wide.start, side.stop - wide.start)
        for side, wide in zip(frame.window, around, strict=True)
    )
    distances = backend.signed_distance(counted, picture.spacing, outside=False)[tuple(within)]
    return (-distances).clip(0, LAYERS).astype("uint8")


def measure_fade(picture: Picture, whitening: HostArray) -> tuple[float, ...]:
    """How far the mean of each outer layer lies from where the fade ends.

    A blurred edge flattens out from the border inward. Where the means steepen again, a real shell ends.
    """
    if (numbers := layers(picture)) is None:
        return ()
    moments = [
        picture.backend.moments(picture.image, numbers == layer, picture.labels) for layer in range(LAYERS)
    ]
    sums = np.array([each[0, 0] for each in picture.download(*moments)])
    sums = sums[np.logical_and.accumulate(sums[:, 0] > 0)]
    means = sums[:, 1:] / sums[:, :1] @ whitening.T
    steps = np.linalg.norm(np.diff(means, axis=0), axis=1)
    end = np.logical_and.accumulate(np.diff(steps, prepend=np.inf) < 0).sum()
    return tuple(np.linalg.norm(means[:end] - means[end : end + 1], axis=1).tolist())


def without_fade(picture: Picture, fade: tuple[float, ...]) -> Picture:
    """The picture in which to look for the regions' levels."""
    count = sum(offset > SLIGHT for offset in fade)
    if not count or (numbers := layers(picture)) is None or not (numbers >= count).any():
        return picture
    labels = picture.labels | (numbers < count).astype("uint8") * Label.IGNORED
    return replace(picture, labels=labels, complete=False, measurements={})


def trusted(picture: Picture, costs: Array, fade: tuple[float, ...], gap: float) -> Array:
    """A layer that is off by half the gap between two levels says nothing, and follows what lies within."""
    if fade and (numbers := layers(picture)) is not None:
        trust = np.ones(LAYERS + 1, np.float32)
        trust[: len(fade)] = 1 - np.square(2 * np.array(fade) / max(gap, 1e-9)).clip(0, 1 - 1e-3)
        costs *= picture.backend.asarray(trust).take(numbers)
    return costs
