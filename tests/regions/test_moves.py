"""The fusion moves, against the energy that they are meant to lower."""

import itertools

import numpy as np
from scipy import ndimage

from gpuseg.backends import numpy as reference
from gpuseg.image.pixels import Pixels
from gpuseg.regions.moves import settle


def faces_cut(values, weights):
    return [weight * (np.diff(values, axis=axis) != 0) for axis, weight in enumerate(weights)]


def potts_less_binary(costs, regions, rivals, switches, weights=(1.0, 0.4)):
    free = np.zeros(regions.shape, np.uint8)
    force, shares, _, held = reference.fusion(costs, regions, rivals, free, weights)
    for switched in switches:
        moved, taken = np.where(switched, rivals, regions), held ^ (switched & (regions != rivals))
        potts = np.take_along_axis(costs, moved[None], 0).sum() + sum(map(np.sum, faces_cut(moved, weights)))
        down, across = faces_cut(taken, weights)
        yield potts - force[taken].sum() - (down * shares[0, :-1]).sum() - (across * shares[1, :, :-1]).sum()


def test_the_two_region_problem_has_the_potts_energy():
    rng = np.random.default_rng(0)
    costs, (regions, rivals) = rng.random((4, 3, 3), np.float32), rng.integers(4, size=(2, 3, 3), dtype="u1")
    every = np.reshape([*itertools.product((False, True), repeat=9)], (-1, 3, 3))
    assert np.ptp([*potts_less_binary(costs, regions, 0 * regions + 3, every)]) < 1e-5
    assert np.ptp([*potts_less_binary(costs, regions % 2, 1 - regions % 2, every)]) < 1e-5
    # With any rivals, as long as no two neighbours switch.
    assert (
        np.ptp([*potts_less_binary(costs, regions, rivals, every & (np.indices((3, 3)).sum(0) % 2 == 0))])
        < 1e-5
    )


def test_the_order_of_the_regions_does_not_matter():
    costs = 8 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(4, 64, 64)), (0, 2, 2)).astype(
        "f4"
    )
    pixels = Pixels(reference, np.zeros((64, 64), np.uint8), (1.0, 1.0), True)
    assert (settle(pixels, costs, 2) == 3 - settle(pixels, costs[::-1].copy(), 2)).mean() > 0.999


def test_a_square_stays_just_if_it_pays_for_its_boundary(backend):
    # A square of side 12 has 48 faces and 144 pixels, so it needs a third of a price from each.
    costs = np.ones((3, 24, 48), np.float32)
    costs[0] = 0
    costs[1, 6:18, 6:18], costs[2, 6:18, 30:42] = -0.6, -0.2
    pixels = Pixels(backend, backend.asarray(np.zeros((24, 48), np.uint8)), (1.0, 1.0), True)
    sizes = np.bincount(backend.to_host(settle(pixels, backend.asarray(costs), 2)).ravel(), minlength=3)
    assert 130 < sizes[1] <= 144
    assert sizes[2] == 0
