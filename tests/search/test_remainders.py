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


@pytest.mark.parametrize("sign", [1, -1])
def test_a_few_faint_objects_are_found_beside_one_clear_one(sign):
    shape = 380, 400
    clear = ball(shape, (200, 200), 25)
    faint = ball(shape, (70, 70), 30) | ball(shape, (310, 110), 22) | ball(shape, (300, 320), 30)
    image = with_noise(sign * ndimage.gaussian_filter(clear + 0.29 * faint, 0.6), 0.085)
    assert dice(gpuseg.segment(image).mask, clear | faint) > 0.95


def test_the_grid_of_a_counting_chamber_is_not_of_their_kind():
    cells, lines = lattice((240, 300), 110, 10), (np.indices((240, 300)) % 50 < 2).any(0)
    image = with_noise(-ndimage.gaussian_filter(cells + 0.15 * lines, 0.8), 0.01)
    assert dice(gpuseg.segment(image).mask, cells) > 0.95


def test_a_cameras_header_in_the_first_row_does_not_hide_the_objects():
    objects, rng = lattice((240, 300), 30, 8), np.random.default_rng(0)
    frame = rng.poisson(150 + 100 * ndimage.gaussian_filter(1.0 * objects, 1)).astype("u2")
    frame[0, :30] = rng.integers(0, 65535, 30)
    assert dice(gpuseg.segment(frame).mask, objects) > 0.9


def test_a_few_small_objects_on_the_named_side_outweigh_larger_ones_on_the_other():
    small, large = lattice((240, 240), 120, 4), lattice((240, 240), 60, 11)
    image = with_noise(ndimage.gaussian_filter(1.5 * small - large, 0.8), 0.03)
    assert dice(gpuseg.segment(image, foreground="bright").mask, small) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_crowd_is_found_beside_a_few_things_on_the_other_side(seed):
    shape = 240, 280
    pores = ndimage.gaussian_filter(with_noise(np.zeros(shape), 1, seed), 2.6) > 0.025
    grains = ball(shape, (60, 70), 9) | ball(shape, (180, 200), 9)
    image = with_noise(ndimage.gaussian_filter(2.0 * grains - (pores & ~grains), 1.2), 0.5, seed + 9)
    assert dice(gpuseg.segment(image, foreground="dark").mask, pores & ~grains) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_in_heavy_noise_is_not_lost_beside_a_few_bright_cells(seed):
    shape, rng = (400, 420), np.random.default_rng(seed)
    centres = np.mgrid[12:400:24, 12:420:24].reshape(2, -1).T + rng.integers(-3, 4, (17 * 17, 2))
    cells = [ball(shape, centre, 8) for centre in centres]
    truth = np.any(cells, 0)
    image = ndimage.gaussian_filter(truth + 5.0 * np.any(cells[40::90], 0), 1.2)
    assert dice(gpuseg.segment(with_noise(image, 0.7, seed)).mask, truth) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_noise_about_uneven_light_is_no_pattern_for_two_bright_specks(seed):
    shape = 300, 300
    cells = np.any(
        [ball(shape, at, 12) for at in ((60, 50), (90, 200), (160, 120), (230, 240), (250, 70))], 0
    )
    specks = ball(shape, (140, 170), 3) | ball(shape, (150, 200), 3)
    image = ndimage.gaussian_filter(cells + 8.0 * specks, 1.2) + np.linspace(0, 0.8, 300)
    assert dice(gpuseg.segment(with_noise(image, 0.9, seed)).mask, cells | specks) > 0.7


def soft_crowd(side, seed, share_strong=0):
    """Touching nuclei of unequal height, a little out of focus, of which one divides and is far brighter."""
    shape, rng = (side, side), np.random.default_rng(seed)
    centres = np.mgrid[8:side:27, 8:side:27].reshape(2, -1).T
    cells = [ball(shape, at + rng.integers(-5, 6, 2), rng.uniform(8, 12)) for at in centres]
    levels = rng.uniform(0.6, 1.4, len(cells)) * np.where(rng.random(len(cells)) < share_strong, 5, 1)
    heights = np.max([level * cell for level, cell in zip(levels, cells, strict=True)], 0)
    dividing = ball(shape, centres[len(centres) // 2], 5)
    return ndimage.gaussian_filter(heights + 8 * dividing, 2.5), np.any(cells, 0) | dividing


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("side", "noise"), [(180, 0.02), (300, 0.2)])
def test_a_soft_crowd_is_not_the_ground_of_one_strong_cell(side, noise, sign):
    for seed in range(6):
        image, truth = soft_crowd(side, seed)
        assert dice(gpuseg.segment(with_noise(sign * image, noise, seed)).mask, truth) > 0.8


@pytest.mark.parametrize("sign", [1, -1])
def test_nor_of_the_fifth_of_them_that_are_far_stronger(sign):
    for seed in range(6):
        image, truth = soft_crowd(330, seed, share_strong=0.2)
        assert dice(gpuseg.segment(with_noise(sign * image, 0.1, seed)).mask, truth) > 0.8


def test_every_route_finds_that_crowd(backend):
    image, truth = soft_crowd(140, 0)
    image = with_noise(image, 0.05)
    blocks = pytest.importorskip("dask.array").from_array(image, 80)
    for each in image, blocks:
        assert dice(np.asarray(gpuseg.segment(each, backend=backend).mask), truth) > 0.8


@pytest.mark.parametrize("sign", [1, -1])
def test_a_speck_of_dirt_does_not_displace_a_mat_of_fibres(sign):
    shape = 260, 300
    for seed in range(4):
        angles, offsets = np.random.default_rng(seed).uniform([[0], [-130]], [[np.pi], [130]], (2, 30))
        across = np.tensordot(np.c_[np.sin(angles), np.cos(angles)], np.indices(shape) - 140, 1)
        fibres, speck = (abs(across - offsets[:, None, None]) < 2).any(0), ball(shape, (100, 90), 9)
        image = with_noise(sign * ndimage.gaussian_filter(fibres + 9.0 * speck, 1), 0.3, seed)
        assert dice(gpuseg.segment(image).mask, fibres | speck) > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_a_faint_cytoplasm_is_not_dwarfed_by_its_nuclei(seed):
    shape = 300, 340
    nuclei, texture = lattice(shape, 80, 10), ndimage.gaussian_filter(with_noise(np.zeros(shape), 2, seed), 2)
    image = ndimage.gaussian_filter(nuclei + 0.03 * lattice(shape, 80, 22) * (1 + texture), 1)
    assert dice(gpuseg.segment(with_noise(image, 0.004, seed)).mask, nuclei) > 0.95


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(4))
def test_cells_that_are_far_out_of_focus_are_no_crowd(seed, sign):
    shape = 300, 340
    cells = [ball(shape, at, 9) for at in np.random.default_rng(seed).uniform(0, shape, (70, 2))]
    sharp, behind = np.any(cells[:10], 0), np.any(cells[10:], 0)
    image = ndimage.gaussian_filter(1.0 * sharp, 1) + ndimage.gaussian_filter(0.2 * behind, 5)
    assert dice(gpuseg.segment(with_noise(sign * image, 0.02, seed)).mask, sharp) > 0.9
