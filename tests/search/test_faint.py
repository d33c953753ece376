"""Objects near the limit of detection come out whole."""

import numpy as np
import pytest

import gpuseg
from tests.support import ball, dice


@pytest.mark.parametrize(("shape", "spread"), [((160, 170), 0.85), ((56, 52, 60), 1.25)])
def test_a_faint_difference_in_spread_gives_one_body_and_no_specks(shape, spread):
    truth = ball(shape, np.divide(shape, 2), 0.3 * min(shape))
    for seed in range(6):
        image = np.random.default_rng(seed).normal(0, np.where(truth, spread, 1))
        assert dice(gpuseg.segment(image).mask, truth) > 0.65  # Specks give 0.5 or less.
