"""The steps that storage leaves in smooth parts: one grey level, and the seams between JPEG's blocks."""

import math

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture, measured_once
from ..image.summaries import FAR_OUT, middle

JPEG_BLOCK = 8
DRAWING_LEVELS = 16
"""In an image of fewer, one level may be all the contrast there is."""
HIGHEST_SEAM = 2.5
"""In median steps, of those that are not zero."""
BLOCK_TINT = 4.5
"""In grey levels: a step of the hue between two blocks, as a difference between two channels."""
SAME_HUE = 0.25
"""Of neighbours. JPEG gives over a half, and a camera's noise under a tenth."""
FAINT_SEAM = 0.25
SEAM_EXCESS = 1.6
"""The mean step on seams, over that midway between them."""


def still_step(picture: Picture, mixture: tuple[float, ...], cell: int) -> float:
    """The highest, on cells of that side. Those that hold several blocks average the seams away."""
    level, seam = _steps_of_storage(picture, mixture)
    # Where channels cancel, so do their noise and their texture, which bares the steps of the hue.
    of_hue = np.abs(np.subtract(mixture, np.mean(mixture))).sum() / 2
    tint = block_tint(picture) * of_hue if min(mixture) < 0 else 0.0
    return max(1.5 * level, tint, seam * min(JPEG_BLOCK / cell, 1))


@measured_once
def block_tint(picture: Picture) -> float:
    """`BLOCK_TINT` on the picture's scale if neighbours share their hue, as after JPEG, and else 0."""
    values, scale = picture.image_sample.neighbourhoods, picture.intensities
    if values.shape[1] == 1:
        return 0.0
    steps = values[1:] - values[0]
    # The ends of the range, to which the values were clipped, may lie between two levels.
    is_inner = (values > np.nanmin(values, (0, 2))[:, None]) & (values < np.nanmax(values, (0, 2))[:, None])
    level = float(abs(steps).min(where=(steps != 0) & is_inner[0] & is_inner[1:], initial=np.inf))
    white = scale.high.max() * np.ptp(scale.ends, axis=1).max() / (scale.high - scale.low).max()
    if DRAWING_LEVELS * level > white:
        return 0.0
    return BLOCK_TINT * level * float((np.ptp(steps, axis=1) < level / 2).mean() > SAME_HUE)


@measured_once
def _steps_of_storage(picture: Picture, mixture: tuple[float, ...]) -> tuple[float, float]:
    values = picture.image_sample.mixed(mixture)
    steps, span = np.abs(values[1:] - values[0]), np.nanmax(values) - np.nanmin(values)
    ties, moves = (steps == 0).sum(), steps[steps > 0]
    if not len(moves) or JPEG_BLOCK * ties < len(moves):
        return 0.0, 0.0
    least, seam = float(moves.min()), HIGHEST_SEAM * middle(moves)
    level = float(np.abs(mixture) @ _grey_levels(picture))
    scale = picture.intensities
    whole_span = max(np.ptp(np.dot(mixture, scale.ends)), span)
    # A drawing's squares may lie on the same grid, but their steps are a large share of its white.
    is_faint = seam / whole_span * (scale.high - scale.low).max() < FAINT_SEAM * scale.high.max()
    may_be_jpeg = is_faint or seam < span <= DRAWING_LEVELS * least
    return level, seam if may_be_jpeg and _has_seams(picture, np.fmin(steps, seam) * (steps > 0)) else 0.0


@measured_once
def _grey_levels(picture: Picture) -> HostArray:
    """The height of one in each channel, since each is rounded by itself. 0 amid noise, and in a drawing."""
    values = picture.image_sample.neighbourhoods
    steps = np.abs(values[1:] - values[0])
    least = steps.min((0, 2), where=steps > 0, initial=np.inf)
    is_drawing = (np.ptp(picture.intensities.ends, axis=1) <= DRAWING_LEVELS * least).all()
    is_still = (steps == 0).sum((0, 2)) > (steps > 0).sum((0, 2))
    return np.where(is_still & np.isfinite(least) & ~is_drawing, least, 0)


def _has_seams(picture: Picture, steps: HostArray) -> bool:
    """Whether a sample's steps gather on every eighth line, and on more of them than a few shapes would."""
    on_seams, midway, lines = 0.0, 0.0, 0
    for places, along in zip(picture.sampled_places, steps, strict=True):
        at_phase = np.bincount(places % JPEG_BLOCK, along, JPEG_BLOCK)
        phase = at_phase.argmax()
        # An enlarged image has as many steps midway between those lines.
        on_seams, midway = on_seams + at_phase[phase], midway + at_phase[phase - JPEG_BLOCK // 2]
        lines += len(np.unique(places[(along > 0) & (places % JPEG_BLOCK == phase)]))
    by_chance = FAR_OUT * math.sqrt(2 * np.square(steps).sum() / JPEG_BLOCK)
    return bool(on_seams > max(SEAM_EXCESS * midway, midway + by_chance) and lines >= JPEG_BLOCK)
