"""Steps in the ground between tiles are levelled, and upright objects are kept."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import dice, jpeg, with_noise

SHAPE = 240, 320
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = np.hypot(ROWS % 34 - 17, COLUMNS % 34 - 17) < 7
PICTURE = ndimage.gaussian_filter(1.0 * DOTS, 0.8)
LEVELS = np.array([[0.0, 1.2, 0.5], [0.9, 0.2, 1.5]])[ROWS // 120, COLUMNS // 110]

STEPPED = {
    "two halves": with_noise(PICTURE + (COLUMNS > 150), 0.08),
    "offsets": with_noise(PICTURE + LEVELS, 0.08),
    "gains": with_noise((1 + PICTURE) * (1 + LEVELS), 0.08),
    "dark objects": with_noise(LEVELS - PICTURE, 0.08),
    "colour": with_noise(PICTURE[..., None] + LEVELS[..., None] * [1, 0.4, 0.7], 0.08),
    "JPEG": jpeg(with_noise(40 + 70 * (PICTURE + (ROWS >= 120)), 4)),
}


@pytest.mark.parametrize("name", STEPPED)
def test_no_tile_is_an_object(name):
    assert dice(gpuseg.segment(STEPPED[name]).mask, DOTS) > 0.93


def test_on_every_backend(backend):
    assert (
        dice(gpuseg.segment(STEPPED["offsets"][60:180, :200], backend=backend).mask, DOTS[60:180, :200])
        > 0.93
    )


def test_blocks_level_the_tiles_as_memory_does():
    image = pytest.importorskip("dask.array").from_array(STEPPED["offsets"], (100, 90))
    assert dice(np.asarray(gpuseg.segment(image).mask), gpuseg.segment(STEPPED["offsets"]).mask) > 0.99


@pytest.mark.parametrize("contrast", [0.4, -0.4])
def test_dark_slices_at_the_ends_of_a_stack_are_no_object(contrast):
    balls = np.linalg.norm(np.indices((48, 60, 60)) % 20 - 10, axis=0) < 6
    is_lit = (np.arange(48) >= 3) & (np.arange(48) < 42)
    volume = (0.6 + contrast * ndimage.gaussian_filter(1.0 * balls, 0.7)) * is_lit[:, None, None]
    assert dice(gpuseg.segment(with_noise(volume, 0.04)).mask, balls & is_lit[:, None, None]) > 0.93


UPRIGHT = {
    "a band along one side": COLUMNS > 230,
    "a bar": abs(COLUMNS - 160) < 30,
    "a rectangle": (abs(COLUMNS - 160) < 80) & (abs(ROWS - 120) < 90),
    "stripes": COLUMNS % 80 > 55,
}


@pytest.mark.parametrize("beside", [False, DOTS])
@pytest.mark.parametrize("name", UPRIGHT)
def test_what_is_upright_and_holds_no_objects_is_one(name, beside):
    truth = UPRIGHT[name] | beside
    assert dice(gpuseg.segment(with_noise(1.0 * truth, 0.08), foreground="bright").mask, truth) > 0.98


def test_partition_takes_the_tiles_for_regions():
    assert len(np.unique(gpuseg.partition(with_noise(DOTS + 2.0 * (COLUMNS > 150), 0.08)).labels)) == 4
