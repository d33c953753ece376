"""A dark nucleus is taken whole with its chromatin, and a cytoplasm is not taken with its nucleus."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import assert_routes_agree, dice, with_noise

ROWS, COLUMNS = np.indices((210, 280)) % 70 - 35
BODIES = np.hypot(ROWS, COLUMNS) < 24


def absorbing(parts):
    return with_noise(0.9 - ndimage.gaussian_filter(0.14 * BODIES + 0.6 * parts, 1), 0.01)


def flecks(radius):
    return np.any([np.hypot(ROWS - y, COLUMNS - x) < radius for y, x in ((-10, -6), (3, 11), (11, -7))], 0)


@pytest.mark.parametrize("radius", [3, 4, 5])
def test_a_nucleus_with_flecks_is_whole(radius):
    assert dice(gpuseg.segment(absorbing(flecks(radius))).mask, BODIES) > 0.95


def test_by_every_route(backend):
    assert dice(assert_routes_agree(absorbing(flecks(4)), backend, 100), BODIES) > 0.95


def test_one_dark_part_in_each_is_a_nucleus_in_its_cytoplasm():
    nuclei = np.hypot(ROWS, COLUMNS) < 9
    assert dice(gpuseg.segment(absorbing(nuclei)).mask, nuclei) > 0.9


def test_a_dask_array_that_is_fitted_on_strips():
    blocks = pytest.importorskip("dask.array").from_array(np.tile(absorbing(flecks(4)), (9, 7)), 600)
    assert dice(gpuseg.segment(blocks).mask.compute(), np.tile(BODIES, (9, 7))) > 0.95
