"""In phase contrast the cells are the objects, and not their halos or the colony with its halo."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import assert_routes_agree, ball, dice, with_noise

SHAPE = 260, 320
ROWS, COLUMNS = np.indices(SHAPE)


def colony():
    """Staggered rods, three pixels apart."""
    along = (COLUMNS + 17 * (ROWS // 12)) % 36
    rods = np.hypot(ROWS % 12 - 5.5, (abs(along - 17.5) - 12).clip(0)) < 4.6
    numbers = ndimage.label(rods)[0]
    return rods & ~np.isin(numbers, numbers[~ball(SHAPE, (130, 150), 85)])


def filament():
    return (abs(ROWS - 130 - 60 * np.sin(COLUMNS / 50)) < 5) & (abs(COLUMNS - 160) < 130)


def in_phase_contrast(cells, reach):
    """The phase ring also takes the broad part of an object's light, so the image lacks its local mean."""
    return with_noise(
        ndimage.gaussian_filter(1.0 * cells, reach) - ndimage.gaussian_filter(1.0 * cells, 1.3), 0.02
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("reach", [6, 10])
@pytest.mark.parametrize("cells", [colony, filament])
def test_cells_are_found_without_their_halos(cells, reach, sign):
    image = sign * in_phase_contrast(cells(), reach) + 0.1 * COLUMNS / SHAPE[1]
    assert dice(gpuseg.segment(image).mask, cells()) > 0.88


def test_every_route_finds_them(backend):
    image = in_phase_contrast(colony(), 8)
    mask = assert_routes_agree(image, backend, 150)
    assert dice(gpuseg.segment(image, foreground="dark").mask, mask) > 0.99


def test_the_middle_of_a_colony_is_kept_though_it_has_the_level_of_the_ground():
    outline = ball(SHAPE, (130, 150), 85)
    cells = 0.75 * outline + 0.25 * colony()
    assert dice(gpuseg.segment(in_phase_contrast(cells, 10)).mask, outline) > 0.85


def test_a_dark_wall_is_no_halo_of_what_it_encloses():
    places = (60, 70), (70, 200), (170, 120), (190, 250)
    cells, insides = (np.any([ball(SHAPE, at, radius) for at in places], 0) for radius in (16, 13))
    image = with_noise(ndimage.gaussian_filter(1.5 * insides - cells, 1), 0.03)
    assert gpuseg.segment(image).mask[cells & ~insides].mean() > 0.9


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("wave", "phase"), [(45, 4), (45, 5), (60, 5)])
def test_a_wave_of_light_beside_a_crowd_is_no_halo(wave, phase, sign):
    spots = (np.hypot(ROWS % 16 - 8, COLUMNS % 16 - 8) < 5.5) & (COLUMNS > 160)
    image = ndimage.gaussian_filter(1.0 * spots, 0.7) + np.sin(COLUMNS / wave + phase)
    assert dice(gpuseg.segment(sign * with_noise(image, 0.04)).mask, spots) > 0.9
