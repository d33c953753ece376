"""How far a hint may slip off a mask that still obeys it."""

import numpy as np
import pytest

from gpuseg.search.obedience import _lies_in


@pytest.mark.parametrize(
    ("size", "outside", "lies_in"), [(20, 1, True), (400, 20, True), (400, 21, False), (0, 0, False)]
)
def test_one_pixel_in_twenty_may_slip(size, outside, lies_in):
    places = np.arange(500)
    assert _lies_in(places < size, places >= outside) == lies_in
