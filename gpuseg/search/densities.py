"""What to take the densities of, where brightness marks out no object."""

from typing import Literal

from ..image.picture import Picture
from ..models.starts import shows_pattern
from ..statistics.blocks import Blocks, brightness_varies, measure_blocks
from ..statistics.contrast import CONVINCING, best_view
from ..statistics.measures import measure_steps, noise
from ..statistics.views import view_of
from .faint import faint_region

FEW_TIES = 0.1
"""Of neighbours. With fewer than eight photons a pixel, the light changes the shape of the noise."""


def telling_features(picture: Picture) -> Literal["intensity", "detail", "standardised"]:
    """Uneven light is taken off, if an object shows without it."""
    if not _is_noise_under_uneven_light(picture) or faint_region(picture) is not None:
        return "intensity"
    if shows_pattern(picture, "standardised") and _has_edge(measure_blocks(picture, "standardised")):
        return "standardised"
    if shows_pattern(picture, "detail") and _has_edge(blocks := measure_blocks(picture, "detail")):
        light = picture.backend.pool(picture.brightness[0], picture.labels, blocks.factors)
        if _has_edge(blocks.without(light)):  # Noise may grow with the light.
            return "detail"
    return "intensity"


def _is_noise_under_uneven_light(picture: Picture) -> bool:
    if not brightness_varies(picture) or best_view(picture) is not None:
        return False
    # Without enough noise, the detail holds what is left of the light, or the steps between few levels.
    brightness = picture.intensities.brightness
    return measure_steps(picture).ties < FEW_TIES and view_of(picture, brightness, 1).still < noise(picture)


def _has_edge(blocks: Blocks) -> bool:
    return blocks.dependence > 1 and blocks.verdict.agreement > CONVINCING
