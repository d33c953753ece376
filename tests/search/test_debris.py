"""A few far brighter things do not hide the objects, and a few objects do not turn their ground into more."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, with_noise


def lattice(shape, pitch, radius):
    return np.linalg.norm(np.indices(shape) % pitch - pitch // 2, axis=0) < radius


@pytest.mark.parametrize("brightness", [60, 200, 400])
@pytest.mark.parametrize("shape", [(200, 240), (60, 60, 60)])
def test_objects_are_found_beside_far_brighter_debris(shape, brightness):
    objects, debris = lattice(shape, 20, 6), ball(shape, (20,) * len(shape), 6)
    counts = 100 * (0.2 + ndimage.gaussian_filter(objects + brightness * 1.0 * debris, 1))
    mask = gpuseg.segment(np.random.default_rng(0).poisson(counts)).mask
    away = ~ball(shape, (20,) * len(shape), 12)
    assert dice(mask & away, objects & away) > 0.9


@pytest.mark.parametrize("ground", ["haze", "coarse noise", "a tissue"])
def test_the_ground_of_a_few_bright_objects_stays_ground(ground):
    shape = 300, 300
    objects, noise = lattice(shape, 100, 8), with_noise(np.zeros(shape), 1)
    grounds = {
        "haze": ndimage.gaussian_filter(1.0 * objects, 12) / 4,
        "coarse noise": ndimage.gaussian_filter(noise, 2) / 10,
        "a tissue": ball(shape, (150, 150), 135) / 40,
    }
    image = ndimage.gaussian_filter(1.0 * objects, 1) + grounds[ground] + 0.002 * noise.T
    assert dice(gpuseg.segment(image).mask, objects) > 0.9
