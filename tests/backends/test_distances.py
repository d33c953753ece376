"""Distances on lines long enough for every level of the search."""

import numpy as np
import pytest

from gpuseg.backends import numpy as reference


@pytest.mark.parametrize("shape", [(3, 4400), (2, 300, 19), (2100, 2)])
@pytest.mark.parametrize("share", [0.001, 0.02, 0.999])
def test_distances_along_long_lines(compiled_backend, shape, share):
    mask, spacing = np.random.default_rng(0).random(shape) < share, (170.0, 1.3, 0.9)[: len(shape)]
    found = compiled_backend.signed_distance(compiled_backend.asarray(mask), spacing)
    np.testing.assert_allclose(
        compiled_backend.to_host(found), reference.signed_distance(mask, spacing), 1e-5
    )
