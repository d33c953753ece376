import numpy as np
import pytest
from scipy import optimize

import gpuseg
from gpuseg.backends.protocol import Faces
from gpuseg.image.pixels import Pixels
from gpuseg.solvers.convex import RelaxedFront
from tests.backends.cases import u_and_dual
from tests.support import ball, dice, with_noise


def energy(u, force, weights, softening=0.0):
    rises = [w * np.diff(u, axis=axis, append=u.take([-1], axis)) for axis, w in enumerate(weights)]
    return (force * u).sum() + np.sqrt(sum(rise**2 for rise in rises) + softening**2).sum()


@pytest.mark.parametrize(
    ("shape", "weights"), [((6, 7), (1, 1)), ((6, 7), (0.4, 1)), ((3, 4, 3), (0.5, 1, 1))]
)
def test_reaches_the_energy_that_an_independent_optimiser_finds(backend, shape, weights):
    force = with_noise(1 - 3.0 * ball(shape, (0,) * len(shape), min(shape) * 0.7), 1.5).astype(np.float32)
    u = np.full(force.size, 0.5)
    for softening in 0.1, 0.01, 0.001, 0.0001:
        u = optimize.minimize(
            lambda u, softening: energy(u.reshape(shape), force, weights, softening),
            u,
            args=(softening,),
            bounds=[(0, 1)] * force.size,
        ).x
    grid = Pixels(backend, backend.asarray(np.zeros(shape, np.uint8)), (1.0,) * len(shape), True)
    front = RelaxedFront(grid, backend.asarray(np.zeros(shape, bool)), Faces(weights))

    front.advance(backend.asarray(force), 600)

    best = energy(u.reshape(shape), force, weights)
    assert best < min(0, force.sum()) - 1, "the optimum should be neither empty nor full"
    assert energy(
        backend.to_host(u_and_dual(backend, front.mask, front.relaxed)[0]), force, weights
    ) == pytest.approx(best, abs=0.02)


def test_opens_holes_and_starts_regions_away_from_init():
    shape = 96, 160
    solid, apart = ball(shape, (48, 48), 36), ball(shape, (48, 125), 20)
    truth = solid & ~ball(shape, (48, 48), 16) | apart
    assert dice(gpuseg.segment(with_noise(truth, 0.3), "bhattacharyya", init=solid).mask, truth) > 0.99


def test_without_smoothness_it_is_a_threshold():
    image, _ = gpuseg.datasets.noisy_object((64, 64), noise=0.3)
    mask = gpuseg.segment(image, "chan_vese", smoothness=0).mask
    halfway = (image[mask].mean() + image[~mask].mean()) / 2
    clear = abs(image - halfway) > 0.01
    np.testing.assert_array_equal(mask[clear], image[clear] > halfway)


def test_more_smoothness_gives_a_shorter_boundary():
    image, _ = gpuseg.datasets.noisy_object((128, 128), noise=1)
    masks = [gpuseg.segment(image, smoothness=smoothness).mask for smoothness in (0, 0.3, 1, 4)]
    lengths = [energy(mask * 1.0, 0, (1, 1)) for mask in masks]
    assert lengths == sorted(set(lengths), reverse=True)
    assert lengths[-1] > 0


def test_fine_grids_find_what_coarse_ones_are_too_coarse_for():
    truth = ball((200, 200), (60, 60), 40)
    truth[151:153, 20:180] = True
    np.testing.assert_array_equal(
        gpuseg.segment(with_noise(truth, 0.02), "bhattacharyya").mask[:, 22:178], truth[:, 22:178]
    )
