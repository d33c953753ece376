"""In a counterstained tissue the nuclei are the objects, and not its gaps or its red cells."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import assert_routes_agree, ball, dice, packed, with_noise

SHAPE = 280, 320
HAEMATOXYLIN, EOSIN = np.array([0.9, 1.0, 0.4]), np.array([0.08, 0.8, 0.3])


def texture(width, seed):
    values = ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 1, seed), width)
    return values / values.std()


def section(seed):
    """The image, its nuclei and its gaps."""
    nuclei = packed(SHAPE, 7, seed, gap=12) > 0
    gaps = (texture((2, 9), seed) + texture(1.5, seed + 3) / 2 > 0.9) & ~nuclei
    red_cells = ball(SHAPE, (70, 90), 8) | ball(SHAPE, (200, 250), 8)
    blue = 0.7 * nuclei * (1 + texture(1.5, seed + 1) / 3) + 0.15 * ~gaps
    pink = ~gaps * (1.1 + texture(2, seed + 2) / 3) + 2 * red_cells
    density = ndimage.gaussian_filter(blue[..., None] * HAEMATOXYLIN + pink[..., None] * EOSIN, (1, 1, 0))
    return with_noise(245 * np.exp(-density), 3, seed).clip(0, 255).astype("u1"), nuclei, gaps


@pytest.mark.parametrize("seed", range(4))
def test_the_nuclei_are_found(seed):
    image, nuclei, _ = section(seed)
    assert dice(gpuseg.segment(image).mask, nuclei) > 0.85


def test_the_order_and_the_type_of_the_channels_do_not_matter():
    image, nuclei, _ = section(0)
    for each in image[..., ::-1], image / 255, np.dstack([image, np.full(SHAPE, 255, "u1")]):
        assert dice(gpuseg.segment(each).mask, nuclei) > 0.85


def test_every_route_finds_them(backend):
    assert_routes_agree(section(0)[0][:160, :180], backend, (100, 100, 3))


def test_the_gaps_can_be_named():
    image, _, gaps = section(0)
    assert dice(gpuseg.segment(image, foreground="bright").mask, gaps) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_pale_colonies_on_a_coloured_plate_stay_the_objects(seed):
    colonies = packed(SHAPE, 9, seed, gap=15) > 0
    cover = ndimage.gaussian_filter(1.0 * colonies, 1)[..., None]
    plate = (1 + texture(3, seed)[..., None] / 8 - 0.4 * np.roll(cover, (4, 4), (0, 1))) * [170, 70, 60]
    assert (
        dice(gpuseg.segment(with_noise(plate * (1 - cover) + 230 * cover, 4).clip(0)).mask, colonies) > 0.95
    )
