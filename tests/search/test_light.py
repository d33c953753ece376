"""The light is that of the ground that shows."""

import numpy as np
import pytest

from gpuseg.statistics.light import NARROW, Ground


@pytest.mark.parametrize("margin", [0.7, 0.3], ids=["rounds down in float32", "rounds up"])
def test_missing_points_are_no_ground(margin):
    rows, columns = np.indices((60, 60)) / 30 - 1
    light = 0.1 * (rows**2 + columns)
    levels = np.where(np.hypot(rows, columns) < 0.9, light, np.nan)
    found = Ground(1.0, np.float64(margin), NARROW).smooth(levels, np.zeros_like(levels))
    np.testing.assert_allclose(found, light, atol=0.005)
