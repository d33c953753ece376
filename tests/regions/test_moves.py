"""The expansion moves, against the energy that they are meant to lower."""

import itertools

import numpy as np

from gpuseg.backends import numpy as reference
from gpuseg.image.pixels import Pixels
from gpuseg.regions.moves import settle


def faces_cut(values, weights):
    return [weight * (np.diff(values, axis=axis) != 0) for axis, weight in enumerate(weights)]


def test_the_two_region_problem_has_the_potts_energy_of_every_move():
    rng, weights = np.random.default_rng(0), (1.0, 0.4)
    costs, regions = rng.random((4, 3, 3), np.float32), rng.integers(4, size=(3, 3), dtype=np.uint8)
    force, shares, _, held = reference.expansion(costs, regions, np.zeros((3, 3), np.uint8), 2, weights)
    differences = []
    for choice in itertools.product((False, True), repeat=9):
        taken = held | np.reshape(choice, (3, 3))
        moved = np.where(taken, 2, regions)
        potts = np.take_along_axis(costs, moved[None], 0).sum() + sum(map(np.sum, faces_cut(moved, weights)))
        down, across = faces_cut(taken, weights)
        binary = force[taken].sum() + (down * shares[0, :-1]).sum() + (across * shares[1, :, :-1]).sum()
        differences.append(potts - binary)
    assert np.ptp(differences) < 1e-5


def test_a_square_stays_just_if_it_pays_for_its_boundary(backend):
    # A square of side 12 has 48 faces and 144 pixels, so it needs a third of a price from each.
    costs = np.ones((3, 24, 48), np.float32)
    costs[0] = 0
    costs[1, 6:18, 6:18], costs[2, 6:18, 30:42] = -0.6, -0.2
    pixels = Pixels(backend, backend.asarray(np.zeros((24, 48), np.uint8)), (1.0, 1.0), True)
    sizes = np.bincount(backend.to_host(settle(pixels, backend.asarray(costs), 2)).ravel(), minlength=3)
    assert 130 < sizes[1] <= 144
    assert sizes[2] == 0
