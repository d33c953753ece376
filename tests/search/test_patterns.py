"""Under uneven light, a pattern is still one region, and lone marks are still objects."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, distance_from, with_noise

SHAPE = 220, 260
ROWS, COLUMNS = np.indices(SHAPE)
REGION = ball(SHAPE, (120, 120), 60)
PATTERNS = {
    "stripes": np.sign(np.sin(0.7 * ROWS + 0.3 * COLUMNS)),
    "checks": np.sign(np.sin(0.6 * ROWS + 0.1) * np.sin(0.6 * COLUMNS + 0.1)),
}
LIGHTS = {
    "vignette": 1 - (distance_from((110, 130), SHAPE) / 170) ** 2,
    "spot": np.exp(-((distance_from((60, 90), SHAPE) / 130) ** 2)),
    "wave": 0.5 + 0.5 * np.sin(COLUMNS / 45),
}


@pytest.mark.parametrize("strength", [1, 3, 6])
@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_is_one_region(pattern, light, strength):
    marks = ndimage.gaussian_filter(REGION * PATTERNS[pattern], 0.6)
    assert dice(gpuseg.segment(with_noise(marks + strength * LIGHTS[light], 0.15)).mask, REGION) > 0.9


@pytest.mark.parametrize("light", LIGHTS)
def test_lone_spots_of_both_signs_are_objects(light):
    spots = np.hypot(ROWS % 36 - 18, COLUMNS % 36 - 18) < 3.5
    is_bright = (ROWS // 36 + COLUMNS // 36) % 2 == 0
    marks = ndimage.gaussian_filter(spots * np.where(is_bright, 1.0, -1.0), 0.6)
    mask = gpuseg.segment(with_noise(marks + 3 * LIGHTS[light], 0.1)).mask
    assert max(dice(mask, spots & is_bright), dice(mask, spots & ~is_bright)) > 0.85


def packed_grains(region, seed):
    """They fill half of it, and so lie as far above their own mean as the gaps lie below it."""
    centres = np.random.default_rng(seed).random(SHAPE) < 0.028
    return ndimage.distance_transform_edt(~(centres & region)) < 3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("light", LIGHTS)
def test_packed_grains_of_one_sign_are_objects(light, seed):
    grains = packed_grains(ball(SHAPE, (110, 130), 115), seed)
    image = with_noise(ndimage.gaussian_filter(1.0 * grains, 0.7) + 2 * LIGHTS[light], 0.1, seed)
    assert dice(gpuseg.segment(image).mask, grains) > 0.9
