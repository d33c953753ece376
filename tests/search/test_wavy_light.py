"""Light that no quadratic follows: spots, waves and glows, with objects or with none."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.statistics.edgeless import edgeless
from tests.support import ball, dice, with_noise

SHAPE = 180, 220
DOWN, ACROSS = np.indices(SHAPE) / np.reshape(SHAPE, (2, 1, 1))
DISC = ball(SHAPE, (95, 100), 48)
LIGHTS = {
    "spot": np.exp(-(np.hypot(DOWN - 0.3, ACROSS - 0.7) ** 2) / 0.12),
    "wave": (1 + np.sin(5 * ACROSS + 3 * DOWN)) / 2,
}


def lit(light, sign, seed=0):
    return with_noise(5 * LIGHTS[light] + sign * ndimage.gaussian_filter(1.0 * DISC, 1), 0.05, seed)


def glow(down, across, width):
    return np.exp(-(np.hypot(DOWN - down, ACROSS - across) ** 2) / (2 * width**2))


@pytest.mark.parametrize("has_gaps", [False, True])
def test_the_edgeless_part_follows_light_across_a_step(has_gaps):
    light = (2 * LIGHTS["wave"] + glow(0.3, 0.3, 0.12))[::3, ::3]
    levels = with_noise(light + DISC[::3, ::3], 0.01)
    levels[:8, -12:] = np.nan if has_gaps else levels[:8, -12:]
    assert np.nanstd(edgeless(levels) - light + 0 * levels) < 0.02 * np.ptp(light)


@pytest.mark.parametrize("shape", [(1, 40), (2, 2), (1, 1), (30, 1, 20)])
def test_a_ramp_has_no_edge_on_a_lattice_of_any_shape(shape):
    ramp = 0.1 * np.indices(shape).sum(0)
    np.testing.assert_allclose(edgeless(ramp), ramp - ramp.mean(), atol=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("centre", [(0.15, 0.85), (0.4, 0.65)])
def test_a_compact_glow_is_no_object_beside_one_that_has_an_edge(centre, sign):
    image = with_noise(2 * glow(*centre, 0.08) + sign * ndimage.gaussian_filter(1.0 * DISC, 1), 0.05)
    assert dice(gpuseg.segment(image).mask, DISC) > 0.98


def test_light_may_wave_several_times():
    light = np.sin(14 * ACROSS) * np.cos(11 * DOWN + 3 * ACROSS)
    assert (
        dice(gpuseg.segment(with_noise(light + ndimage.gaussian_filter(1.0 * DISC, 1), 0.03)).mask, DISC)
        > 0.98
    )


@pytest.mark.parametrize("noise", [0.005, 0.05])
@pytest.mark.parametrize("light", [glow(0.2, 0.7, 0.15), np.sin(7 * ACROSS + 4 * DOWN)], ids=["spot", "wave"])
def test_light_alone_is_no_object(light, noise):
    assert not gpuseg.segment(with_noise(light, noise)).mask.any()


@pytest.mark.parametrize("has_sharp_one", [False, True])
def test_an_object_out_of_focus_is_no_light(has_sharp_one):
    soft, sharp = ball(SHAPE, (60, 60), 22), ball(SHAPE, (120, 160), 22) & has_sharp_one
    image = ndimage.gaussian_filter(1.0 * soft, 5) + ndimage.gaussian_filter(1.0 * sharp, 1)
    assert dice(gpuseg.segment(with_noise(image, 0.03)).mask, soft | sharp) > 0.9


@pytest.mark.parametrize(("shape", "width"), [((21, 21), 2.5), ((150, 150), 16), ((30, 30, 30), 4)])
def test_nor_is_a_spot_that_is_cropped_closely(shape, width):
    spot = np.exp(
        -sum((at - size / 2) ** 2 for at, size in zip(np.indices(shape), shape, strict=True)) / 2 / width**2
    )
    mask = gpuseg.segment(with_noise(spot, 0.01)).mask
    assert mask[spot > 0.6].all()
    assert not mask[spot < 0.1].any()


def test_nor_are_many_of_which_one_is_sharper():
    discs = [ball(SHAPE, centre, 20) for centre in ((45, 50), (50, 150), (125, 60), (130, 120), (110, 180))]
    image = sum(
        ndimage.gaussian_filter(1.0 * disc, blur) for disc, blur in zip(discs, (2, 6, 6, 7, 7), strict=True)
    )
    mask = gpuseg.segment(with_noise(-image, 0.02)).mask
    assert all(mask[disc].mean() > 0.8 for disc in discs)


@pytest.mark.parametrize("seed", range(3))
def test_nor_are_the_soft_nuclei_of_a_close_crop_beside_a_sharp_bright_one(seed):
    shape = 90, 90
    soft = np.any([ball(shape, centre, 12) for centre in ((20, 60), (48, 40), (72, 75))], 0)
    sharp = ball(shape, (80, 8), 6)
    image = ndimage.gaussian_filter(1.0 * soft, 4) + 1.5 * ndimage.gaussian_filter(1.0 * sharp, 1)
    assert gpuseg.segment(with_noise(image, 0.02, seed)).mask[soft].mean() > 0.8


def test_a_haze_that_peaks_amid_the_depth_is_no_layer():
    shape = 44, 64, 64
    truth = ball(shape, (20, 20, 22), 7) | ball(shape, (30, 44, 40), 7)
    haze = 0.8 * np.exp(-(((np.indices(shape)[0] - 22) / 9) ** 2))
    assert (
        dice(gpuseg.segment(with_noise(ndimage.gaussian_filter(1.0 * truth, 1) + haze, 0.03)).mask, truth)
        > 0.9
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("light", LIGHTS)
def test_a_broad_object_is_found_under_five_times_its_contrast(light, sign):
    result = gpuseg.segment(lit(light, sign))
    assert dice(result.mask, DISC) > 0.98
    assert result.confidence > 0.5


def test_so_it_is_on_every_backend_and_with_its_side_named(backend):
    assert dice(gpuseg.segment(lit("wave", -1), foreground="dark", backend=backend).mask, DISC) > 0.98


def test_and_in_a_volume():
    truth, (deep, down, across) = ball((48, 48, 48), (24, 22, 25), 12), np.indices((48, 48, 48)) / 48
    image = with_noise(truth + 1.5 * np.sin(4 * across + 2 * down + deep), 0.05)
    assert dice(gpuseg.segment(image).mask, truth) > 0.95


def test_blocks_agree_with_memory():
    blocks = pytest.importorskip("dask.array").from_array(lit("spot", -1), 64)
    assert dice(np.asarray(gpuseg.segment(blocks).mask), DISC) > 0.98


def test_a_stored_fit_follows_another_light(tmp_path):
    gpuseg.fit(lit("wave", 1)).save(tmp_path / "fit.json")
    assert dice(gpuseg.segment(lit("spot", 1), gpuseg.Fit.load(tmp_path / "fit.json")).mask, DISC) > 0.98


@pytest.mark.parametrize(("light", "contrast"), [(0.15**DOWN, 0.5), (0.5 + LIGHTS["wave"], -0.5)])
def test_a_magnified_image_is_judged_at_the_scale_of_its_edges(light, contrast):
    rows, columns = np.indices(SHAPE)
    discs = 1.0 * (np.hypot(rows % 45 - 22, columns % 44 - 22) < 8)
    image = light * (1 + contrast * ndimage.gaussian_filter(discs, 1.3))
    large, truth = (ndimage.zoom(each, 4, order=1, mode="nearest") for each in (image, discs))
    assert dice(gpuseg.segment(with_noise(large, 0.01)).mask, truth > 0.5) > 0.95
