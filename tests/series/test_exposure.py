"""A known gain, offset and share are read back from a frame's values."""

import numpy as np
import pytest

from gpuseg.image.inputs import check_inputs
from gpuseg.image.loading import load
from gpuseg.series.exposure import Reference
from tests.support import with_noise


def picture_of(share, backend, gain=1, offset=0):
    mask = np.indices((64, 64))[0] < 64 * share
    image = gain * with_noise(mask * 1.0, 0.1, seed=round(64 * share)) + offset
    return load(check_inputs(image, backend), backend).picture, mask


@pytest.mark.parametrize("share", [0.05, 0.25, 0.8])
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (0.3, 0), (5, -40)])
def test_both_sides_return_to_their_levels(gain, offset, share, numpy_backend):
    first, mask = picture_of(0.25, numpy_backend)
    later, moved = picture_of(share, numpy_backend, gain, offset)
    reference = Reference.of(first, mask)
    matched, exposure = reference.match(later, reference.exposure)
    assert exposure.gain == pytest.approx(gain, rel=0.06)
    assert exposure.share == pytest.approx(moved.mean(), abs=0.02)
    for before, after in (mask, moved), (~mask, ~moved):
        assert matched.image[0][after].mean() == pytest.approx(first.image[0][before].mean(), abs=0.15)


@pytest.mark.parametrize("share", [0, 1])
def test_a_frame_of_one_side_is_told_by_its_level(share, numpy_backend):
    first, mask = picture_of(0.6, numpy_backend)
    later, _ = picture_of(share, numpy_backend)
    reference = Reference.of(first, mask)
    _, exposure = reference.match(later, reference.exposure)
    assert exposure.share == pytest.approx(share, abs=0.02)
