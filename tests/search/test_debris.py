"""A hair, a bubble or some dirt does not take the objects' place, and objects do not pass for those."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, with_noise

SHAPE = 260, 300
ROWS, COLUMNS = np.indices(SHAPE)
DEBRIS = {
    "hair": (abs(ROWS - 130 - 30 * np.sin(COLUMNS / 50)) < 2.5) & (abs(COLUMNS - 150) < 100),
    "bubble": ball(SHAPE, (100, 190), 36) & ~ball(SHAPE, (100, 190), 31),
    "dirt": ball(SHAPE, (70, 60), 12) | ball(SHAPE, (200, 210), 9),
}


def scattered(shape, count, radius, seed=0):
    centres = np.random.default_rng(seed).uniform(0, shape, (count, len(shape)))
    return np.any([ball(shape, centre, radius) for centre in centres], 0)


CELLS = scattered(SHAPE, 30, 9)


def soiled(debris, level, cells=CELLS):
    """The cells' level is 1."""
    return with_noise(ndimage.gaussian_filter(np.where(debris, level, 1.0 * cells), 1), 0.08)


def dice_beside(debris, mask, cells=CELLS):
    away = ~ndimage.maximum_filter(debris, 9)
    return dice(np.asarray(mask) & away, cells & away)


@pytest.mark.parametrize("kind", DEBRIS)
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("level", [8, -8])
def test_cells_are_found_beside_debris_on_either_side(kind, sign, level):
    assert dice_beside(DEBRIS[kind], gpuseg.segment(sign * soiled(DEBRIS[kind], level)).mask) > 0.95


@pytest.mark.parametrize("kind", DEBRIS)
def test_pale_stained_cells_are_found_beside_black_debris(kind):
    slide = 235 * np.exp(-np.multiply.outer(soiled(DEBRIS[kind], 25), [0.2, 0.3, 0.1]))
    assert dice_beside(DEBRIS[kind], gpuseg.segment(slide.clip(0, 255).astype("u1")).mask) > 0.95


@pytest.mark.parametrize("level", [10, -10])
def test_and_in_a_volume(level):
    shape = 48, 80, 80
    cells, dirt = scattered(shape, 30, 5), ball(shape, (24, 30, 40), 7)
    assert dice_beside(dirt, gpuseg.segment(-soiled(dirt, level, cells)).mask, cells) > 0.9


def test_debris_on_the_other_side_of_a_large_image_does_not_invert_the_mask():
    shape = 900, 1000
    cells, dirt = scattered(shape, 600, 10), ball(shape, (400, 300), 14)
    assert dice_beside(dirt, gpuseg.segment(soiled(dirt, -8, cells)).mask, cells) > 0.95


def test_every_route_looks_past_debris(backend):
    image = soiled(DEBRIS["dirt"], -8)
    blocks = pytest.importorskip("dask.array").from_array(image, 150)
    for each in image, blocks:
        assert dice_beside(DEBRIS["dirt"], gpuseg.segment(each, backend=backend).mask) > 0.95


def test_the_side_is_in_doubt_until_it_is_named():
    image = soiled(DEBRIS["dirt"], -8)
    bright, dark = (gpuseg.segment(image, foreground=side) for side in ("bright", "dark"))
    assert gpuseg.segment(image).confidence < 0.5 < bright.confidence
    assert dice_beside(DEBRIS["dirt"], bright.mask) > 0.95
    assert dice(dark.mask, DEBRIS["dirt"]) > 0.9


@pytest.mark.parametrize("level", [8, -8])
def test_a_seed_on_the_hair_picks_it(level):
    cells = CELLS & ~ndimage.maximum_filter(DEBRIS["hair"], 13)
    seeds = ball(SHAPE, (157, 100), 1.5)
    mask = gpuseg.segment(soiled(DEBRIS["hair"], level, cells), seeds=seeds).mask
    assert mask[DEBRIS["hair"]].mean() > 0.9


@pytest.mark.parametrize("seed", range(8))
def test_dark_nuclei_are_not_debris_on_their_cytoplasm(seed):
    nuclei, bodies = scattered(SHAPE, 12, 9, seed), scattered(SHAPE, 12, 20, seed)
    image = with_noise(-ndimage.gaussian_filter(nuclei + 0.2 * bodies, 1), 0.02)
    assert dice(gpuseg.segment(image).mask, nuclei) > 0.9


@pytest.mark.parametrize("level", [0, 0.025])
@pytest.mark.parametrize("seed", range(4))
def test_a_few_objects_are_not_debris_on_a_texture(seed, level):
    objects = scattered(SHAPE, 5, 9, seed)
    texture = ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 1, seed), 3) > level
    image = with_noise(ndimage.gaussian_filter(objects + 0.12 * texture, 1), 0.01, 9)
    assert dice(gpuseg.segment(image).mask, objects) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_many_stained_nuclei_are_not_debris_on_a_counterstain(seed):
    nuclei, others = scattered(SHAPE, 10, 8, seed), scattered(SHAPE, 60, 8, seed + 9)
    density = np.multiply.outer(nuclei, [1.2, 1.7, 2.2]) + np.multiply.outer(others, [0.2, 0.2, 0.08])
    slide = with_noise(235 * np.exp(-ndimage.gaussian_filter(density, (1, 1, 0))), 2, seed)
    assert dice(gpuseg.segment(slide).mask, nuclei) > 0.9
