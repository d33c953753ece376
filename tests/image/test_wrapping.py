"""A camera's unsigned values are sometimes stored or read as signed."""

import dask.array as da
import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import dice, packed, with_noise

CELLS = packed((200, 240), 9, spread=3, gap=12)
HEIGHTS = with_noise(ndimage.gaussian_filter(CELLS / 3, 1.5), 0.01)


@pytest.mark.parametrize("as_array", [np.asarray, da.from_array])
def test_wrapped_values_give_the_mask_of_the_true_ones(as_array):
    image = (3000 + 55000 * HEIGHTS).astype("u2")
    assert (
        dice(np.asarray(gpuseg.segment(as_array(image.view("i2"))).mask), gpuseg.segment(image).mask) > 0.99
    )


@pytest.mark.parametrize(("ground", "gain"), [(-30000, 58000), (30000, -58000), (0, -30000), (-1000, 2000)])
def test_values_that_are_really_signed_keep_their_side(ground, gain):
    image = np.pad((ground + gain * HEIGHTS).astype("i2"), 6, constant_values=-32768)
    mask = gpuseg.segment(image, foreground="bright" if gain > 0 else "dark").mask
    assert dice(mask, np.pad(CELLS > 0, 6)) > 0.9


def test_a_code_for_no_data_stays_the_dark_ground_of_a_cut_out():
    image = np.where(CELLS > 0, 1000 + 3000 * HEIGHTS, -32768).astype("i2")
    assert dice(gpuseg.segment(image, foreground="bright").mask, CELLS > 0) > 0.95
