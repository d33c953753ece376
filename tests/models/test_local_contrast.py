"""Each object is cut at its own edge, and not at that of what is brighter within it."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from benchmarks.assorted import distance_to_points
from tests.support import ball, dice, with_noise


def nuclei(ndim):
    """Four or eight balls, and a spot in each."""
    tile = (48,) * ndim
    return (
        np.tile(part, (2,) * ndim) for part in (ball(tile, (24,) * ndim, 16), ball(tile, (21,) * ndim, 3))
    )


@pytest.mark.parametrize("ndim", [2, 3])
@pytest.mark.parametrize("gain", [4, 8])
def test_a_bright_spot_digs_no_moat_in_its_object(ndim, gain):
    bodies, spots = nuclei(ndim)
    result = gpuseg.segment(with_noise(ndimage.gaussian_filter(1.0 * bodies + gain * spots, 1), 0.08))

    assert result.mask[ndimage.binary_erosion(bodies, iterations=2)].all()
    assert dice(result.mask, bodies) > 0.97
    assert len(result.objects()) == 2**ndim


def test_a_rare_bright_object_does_not_swell():
    discs = np.tile(ball((32, 32), (16, 16), 9), (4, 4))
    levels = 1.0 * discs
    levels[:32, :32] *= 8
    mask = gpuseg.segment(with_noise(ndimage.gaussian_filter(levels, 1.2), 0.08)).mask

    assert dice(mask, discs) > 0.95
    assert mask[:32, :32].sum() == pytest.approx(discs[:32, :32].sum(), rel=0.1)


def discs(radius):
    return np.tile(ball((48, 48), (24, 24), radius), (4, 4))


RIM = discs(16) & ~discs(14)


@pytest.mark.parametrize(
    ("part", "gain", "sign"),
    [(discs(3), 30, 1), (discs(8), 6, 1), (RIM, 4, 1), (RIM, 4, -1)],
    ids=["spot", "core", "rim", "dark rim"],
)
def test_a_far_stronger_part_is_not_taken_for_its_object(part, gain, sign):
    signal = ndimage.gaussian_filter(1.0 * discs(16) + gain * part, 1)
    result = gpuseg.segment(with_noise(sign * signal + np.linspace(0, 1, 192), 0.08))

    assert dice(result.mask, discs(16)) > 0.93
    assert len(result.objects()) == 16


@pytest.mark.parametrize("radius", [50, 80], ids=["stain", "tissue"])
def test_what_only_lies_under_the_objects_is_not_their_body(radius):
    beneath = ball((192, 192), (96, 96), radius)
    objects = np.tile(ball((16, 16), (8, 8), 4), (12, 12)) & (ball((192, 192), (96, 96), 72))
    image = with_noise(ndimage.gaussian_filter(objects + 0.15 * beneath, 1), 0.01)

    assert dice(gpuseg.segment(image).mask, objects) > 0.9


def test_rims_enclose_their_objects_in_an_image_that_is_judged_by_strips():
    bodies = distance_to_points((700, 700), 50, np.random.default_rng(0))[0] < 16
    signal = bodies + 4.0 * (bodies & ~ndimage.binary_erosion(bodies, iterations=2))
    assert dice(gpuseg.segment(with_noise(ndimage.gaussian_filter(signal, 1), 0.08)).mask, bodies) > 0.93


def test_a_rim_with_gaps_belongs_to_its_body():
    rims = discs(16) & ~discs(14) & (np.indices((192, 192)).sum(0) % 24 < 16)
    image = with_noise(ndimage.gaussian_filter(discs(16) + 4.0 * rims, 1), 0.08)
    assert dice(gpuseg.segment(image).mask, discs(16)) > 0.93


def test_so_does_a_rim_in_a_volume():
    body, inside = (ball((56, 60, 64), (28, 28, 30), radius) for radius in (21, 19))
    image = with_noise(ndimage.gaussian_filter(4.0 * body - 3.0 * inside, 1), 0.08)
    assert dice(gpuseg.segment(image).mask, body) > 0.9


def test_a_stain_that_the_strips_cut_up_is_not_enclosed():
    rows, columns = np.indices((700, 1300))
    ink = (rows % 70 < 40) & (np.abs((columns + rows / 2) % 31 - 15) < 3) & (rows > 100) & (columns < 900)
    page = 1 - 0.25 * ((rows < 450) & (columns < 600)) - 0.5 * ink
    assert dice(gpuseg.segment(with_noise(ndimage.gaussian_filter(page, 1), 0.01)).mask, ink) > 0.9


@pytest.mark.parametrize("fade", [0.6, 1.2])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_clean_stack_that_fades_with_depth(fade, sign):
    shape = 32, 72, 72
    spots = np.any([ball(shape, (4 + 6 * k, 12 + 12 * k, 60 - 11 * k), 4) for k in range(5)], 0)
    image = (0.55 + sign * (ndimage.gaussian_filter(0.5 * spots, 0.8) - 0.25)) * np.exp(
        -fade * np.indices(shape)[0] / 32
    )
    assert dice(gpuseg.segment(with_noise(image, 0.005)).mask, spots) > 0.85


def test_a_regular_crowd_gives_the_light_no_slope():
    bodies, spots = (np.tile(each, (6, 6)) for each in (discs(16), discs(3)))
    image = with_noise(ndimage.gaussian_filter(bodies + 30.0 * spots, 1), 0.08)
    assert dice(gpuseg.segment(image).mask, bodies) > 0.97
