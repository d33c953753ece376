"""Soft, dim nuclei stay the objects beside dividing cells and their own foci."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import assert_routes_agree, ball, dice, packed, with_noise

SHAPE = 380, 440


def blurred(values, width):
    return ndimage.gaussian_filter(1.0 * values, width)


def nuclei(radius, seed):
    """Their brightness, which differs by up to a factor of two."""
    return packed(SHAPE, radius, seed, spread=2, gap=1.6 * radius)


def beside_dividing_cells(seed):
    cells, dividing = nuclei(13, seed), ball(SHAPE, (100, 120), 6) | ball(SHAPE, (260, 300), 6)
    return with_noise(blurred(cells, 4) + 9 * blurred(dividing, 1.5), 0.3, seed), (cells > 0) | dividing


def with_foci(seed):
    cells = nuclei(34, seed)
    foci = ndimage.binary_dilation(np.random.default_rng(seed).random(SHAPE) < 5e-4, iterations=2)
    return with_noise(blurred(cells, 5) * (1 + 4 * blurred(foci, 1)), 0.35, seed), cells > 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scene", [beside_dividing_cells, with_foci])
def test_all_nuclei_are_found_whole(scene, seed):
    image, truth = scene(seed)
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


def test_every_route_finds_them(backend):
    assert_routes_agree(beside_dividing_cells(0)[0][:200, :220], backend, 120)


@pytest.mark.parametrize("seed", range(3))
def test_the_glow_of_a_far_brighter_cell_is_not_the_light_on_the_others(seed):
    cells, dividing = nuclei(13, seed), ball(SHAPE, (30, 40), 16)
    glows = 0.5 * blurred(cells, 14) + 150 * blurred(dividing, 120)
    image = with_noise(blurred(cells, 3) + 14 * blurred(dividing, 5) + glows, 0.03, seed)
    away = ~ball(SHAPE, (30, 40), 40)
    assert dice(gpuseg.segment(image).mask & away, (cells > 0) & away) > 0.915


@pytest.mark.parametrize("sign", [1, -1])
def test_a_texture_under_a_few_objects_is_not_taken_for_dim_ones(sign):
    few = ball(SHAPE, (100, 120), 11) | ball(SHAPE, (260, 300), 11) | ball(SHAPE, (80, 350), 11)
    few |= ball(SHAPE, (300, 60), 11) | ball(SHAPE, (200, 200), 11)
    texture = blurred(with_noise(np.zeros(SHAPE), 1), 5) > 0
    assert dice(gpuseg.segment(with_noise(sign * blurred(few + 0.1 * texture, 1), 0.02)).mask, few) > 0.9


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("centre", "blur"), [((75, 80), 8), ((130, 140), 5), ((130, 140), 8), ((80, 10), 5)])
def test_one_nucleus_of_a_close_crop_is_not_the_light_under_its_foci(centre, blur, seed):
    nucleus, rng = ball((150, 160), centre, 52), np.random.default_rng(seed)
    foci = 40 * blurred(rng.random(nucleus.shape) < 4e-3, 1.2)
    assert (
        dice(gpuseg.segment(rng.poisson(30 + 40 * blurred(nucleus, blur) * (1 + foci))).mask, nucleus) > 0.9
    )
