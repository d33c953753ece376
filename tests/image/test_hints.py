import numpy as np
import pytest

import gpuseg
from tests.support import SOLVERS, UNGUIDED_MODELS, ball, dice, with_noise

SHAPE = 72, 132
LEFT, RIGHT = ball(SHAPE, (36, 36), 26), ball(SHAPE, (36, 92), 26)
IMAGE = with_noise(LEFT | RIGHT, 0.1)
MARK = ball(SHAPE, (36, 36), 8)
AROUND_LEFT = 6, 6, 66, 64

every_model = pytest.mark.parametrize("model", ["auto", *UNGUIDED_MODELS])
every_solver = pytest.mark.parametrize("solver", SOLVERS)


@every_model
@every_solver
def test_nothing_outside_a_box_is_object(model, solver):
    assert dice(gpuseg.segment(IMAGE, model, box=AROUND_LEFT, solver=solver).mask, LEFT) > 0.98


@every_model
@every_solver
def test_seeds_and_roi_are_binding(model, solver):
    seeds, roi = MARK.astype(int), np.indices(SHAPE)[1] < 92
    seeds[2, 2], seeds[20, 36] = 1, 2
    mask = gpuseg.segment(IMAGE, model, seeds=seeds, roi=roi, solver=solver).mask
    assert mask[seeds == 1].all()
    assert not mask[(seeds == 2) | ~roi].any()
    assert dice(mask[:, :64], LEFT[:, :64]) > 0.9


def test_hints_hold_on_every_backend(backend):
    seeds, roi = MARK[::2, ::2] * 1, np.indices((36, 66))[0] > 12
    seeds[15, 10] = 2
    mask = gpuseg.segment(
        IMAGE[::2, ::2], seeds=seeds, roi=roi, spacing=(2, 1), connected=True, backend=backend
    ).mask
    assert dice(mask, LEFT[::2, ::2] & roi) > 0.98
    assert not mask[15, 10]


@every_model
@pytest.mark.parametrize(
    "hint", [{"init": ball(SHAPE, (36, 36), 20)}, {"seeds": MARK}, {"box": (6, 0, 66, 80)}]
)
def test_connected_leaves_out_a_neighbour_four_pixels_away(model, hint):
    assert dice(gpuseg.segment(IMAGE, model, connected=True, **hint).mask, LEFT) > 0.98


def test_connected_follows_a_long_thin_structure():
    vessel = np.zeros((40, 900), bool)
    vessel[10:16] = True
    image = with_noise(vessel | np.roll(vessel, 15, 0), 0.1)
    found = gpuseg.segment(image, "bhattacharyya", init=ball(vessel.shape, (12, 9), 3), connected=True).mask
    assert dice(found, vessel) > 0.98


def test_connected_keeps_a_ring_whose_hole_is_the_centre_of_the_box():
    ring = LEFT & ~ball(SHAPE, (36, 36), 15)
    assert (
        dice(gpuseg.segment(with_noise(ring | RIGHT, 0.1), box=AROUND_LEFT, connected=True).mask, ring) > 0.97
    )


@every_model
@pytest.mark.parametrize(
    "image", [np.zeros(SHAPE), with_noise(np.zeros(SHAPE), 1)], ids=["constant", "noise"]
)
def test_a_box_or_seed_never_gives_an_empty_mask(model, image):
    assert gpuseg.segment(image, model, box=AROUND_LEFT).mask.any()
    assert gpuseg.segment(image, model, box=(5, 5, 6, 6)).mask[5, 5]
    assert gpuseg.segment(image, model, seeds=MARK).mask[MARK].all()


@every_model
@pytest.mark.parametrize("radius", [24, 26])
def test_seeds_may_cover_the_whole_object(model, radius):
    mask = gpuseg.segment(with_noise(LEFT, 0.03), model, seeds=ball(SHAPE, (36, 36), radius)).mask
    assert dice(mask, LEFT) > 0.995


def test_a_result_that_only_repeats_the_hint_says_so():
    result = gpuseg.segment(np.zeros(SHAPE), box=AROUND_LEFT)
    assert (result.reason, result.converged) == ("hint only", False)


def test_pixels_beyond_a_box_and_its_surroundings_are_not_read():
    spoiled = IMAGE.copy()
    spoiled[:, 72:] = 1e30
    first, second = (gpuseg.segment(image, box=AROUND_LEFT).mask for image in (IMAGE, spoiled))
    np.testing.assert_array_equal(first, second)


@every_model
def test_pixels_outside_the_roi_enter_no_statistic(model):
    roi = ball(SHAPE, (36, 36), 35) & ~RIGHT
    first, second = (gpuseg.segment(np.where(roi, IMAGE, fill), model, roi=roi).mask for fill in (0, 1e6))
    assert dice(first, LEFT) > 0.98
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    "hint", [{"init": ball(SHAPE, (2, 64), 9)}, {"seeds": ball(SHAPE, (4, 64), 4)}, {"seeds": 2 * MARK}]
)
def test_a_hint_picks_the_side(hint):
    assert dice(gpuseg.segment(IMAGE, "chan_vese", **hint).mask, ~(LEFT | RIGHT)) > 0.98


@pytest.mark.parametrize("sign", [1, -1])
def test_with_no_hint_the_object_holds_less_of_the_border_even_if_it_is_larger(sign):
    truth = np.pad(np.ones((60, 60), bool), 6)
    image = sign * with_noise(truth, 0.1)
    image[np.random.default_rng(0).random(truth.shape) < 0.1] = np.nan
    assert dice(gpuseg.segment(image).mask, truth & np.isfinite(image)) > 0.99


@every_model
def test_foreground_picks_the_side(model):
    for foreground, truth in ("bright", LEFT | RIGHT), ("dark", ~(LEFT | RIGHT)):
        assert dice(gpuseg.segment(IMAGE, model, foreground=foreground).mask, truth) > 0.98


@every_solver
def test_thick_slices(solver):
    truth = ball((64, 64, 64), (30, 32, 32), 20)[::4]
    image = with_noise(truth, 0.4)
    in_mm, in_microns = (
        gpuseg.segment(image, spacing=np.array([1.2, 0.3, 0.3]) * unit, solver=solver) for unit in (1, 1000)
    )
    assert dice(in_mm.mask, truth) > 0.97
    assert -in_mm.phi.min() == pytest.approx(18 * 0.3, abs=0.3), "the nearest slices are 2 from the centre"
    np.testing.assert_array_equal(in_mm.mask, in_microns.mask)
    np.testing.assert_allclose(in_microns.phi, 1000 * in_mm.phi, rtol=1e-5)
