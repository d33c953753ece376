"""Where a mask's boundary runs between the pixels."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..protocol import HostArray, Label, cell_shape
from ..protocol.windows import IMAGE_BESIDE, LEAST_LEVEL
from .contrasts import blur
from .images import box_filter
from .windows import side_sums


def boundary_levels(
    image: HostArray, mask: HostArray, labels: HostArray, factors: Sequence[int], noise: float
) -> HostArray:
    levels = covers = 0.5 - mask.astype(np.float32)
    for axis in range(mask.ndim):
        covers = ndimage.correlate1d(covers, [0.25, 0.5, 0.25], axis, mode="nearest")
    is_rim = abs(covers) < 0.5
    rim = np.nonzero(is_rim)
    cells = np.ravel_multi_index(tuple(map(np.floor_divide, rim, factors)), cell_shape(mask.shape, factors))

    def sides_near(ignored: HostArray) -> tuple[HostArray, HostArray, HostArray]:
        """The middle of the two sides' means, the step from outside to inside, and whether both are there."""
        sums = side_sums(image, mask, np.where(ignored, np.uint8(Label.IGNORED), labels), factors, 1)
        sums = box_filter(sums, [1] * mask.ndim, 1).reshape(2, 1 + len(image), -1)[..., cells]
        inside, outside = sums[:, 1:] / np.maximum(sums[:, :1], 1e-6)
        return (inside + outside) / 2, inside - outside, sums[:, 0].min(0) > 1e-3

    (middle, step, is_seen), (halfway, contrast, has_cores) = sides_near(~is_rim), sides_near(is_rim)
    squared = np.square(step).sum(0) + 1e-12
    # Halfway up a wide edge may lie pixels from the mask's boundary, which must not be left.
    sharpness = np.sqrt(squared / (np.square(contrast).sum(0) + 1e-12))
    middle += has_cores * (2 * sharpness).clip(0, 1) * (halfway - middle)
    values = np.stack([blur(channel, labels, [IMAGE_BESIDE] * mask.ndim)[rim] for channel in image])
    seen = ((middle - values) * step).sum(0) / (2 * squared)
    trust = (is_seen & (labels[rim] != Label.IGNORED)) * squared / (squared + noise**2 + 1e-6)
    smoothed, signs = blur(covers, np.zeros_like(labels), [0.25] * mask.ndim)[rim], 2 * levels[rim]
    levels[rim] = signs * (signs * (smoothed + trust * (seen - smoothed))).clip(LEAST_LEVEL, 0.5)
    return levels
