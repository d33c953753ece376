"""What to take the densities of, where brightness marks out no object."""

from typing import Literal

from ..image.picture import Picture, measured_once
from ..models.starts import shows_pattern
from ..statistics.blocks import brightness_varies, measure_blocks
from ..statistics.choice import best_view
from ..statistics.measures import measure_steps
from ..statistics.storage import block_tint
from .faint import faint_region
from .patterns import has_edge, shows_pattern_on_light

FEW_TIES = 0.1
"""Of neighbours. With fewer than eight photons a pixel, the light changes the shape of the noise."""


@measured_once
def telling_features(picture: Picture) -> Literal["intensity", "detail", "standardised"]:
    """Uneven light is taken off, if an object shows without it."""
    if shows_pattern_on_light(picture):
        return "detail"
    if not brightness_varies(picture) or not _shows_only_noise(picture) or faint_region(picture) is not None:
        return "intensity"
    if shows_pattern(picture, "standardised") and has_edge(measure_blocks(picture, "standardised")):
        return "standardised"
    if shows_pattern(picture, "detail") and has_edge(blocks := measure_blocks(picture, "detail")):
        light = picture.backend.pool(picture.brightness[0], picture.labels, blocks.factors)
        if has_edge(blocks.without(light)):  # Noise may grow with the light.
            return "detail"
    return "intensity"


def _shows_only_noise(picture: Picture) -> bool:
    """Without enough of it, the detail holds the steps between few levels, or those of a JPEG's hue."""
    return best_view(picture) is None and measure_steps(picture).ties < FEW_TIES and not block_tint(picture)
