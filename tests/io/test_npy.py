import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.io.scenes import TRUTH, VOLUME, colour, grey, refusal, segment


@pytest.mark.parametrize(
    ("pixels", "truth", "options"),
    [
        (grey(), TRUTH, ()),
        (np.asfortranarray(grey().astype(">f8")), TRUTH, ()),
        (grey()[None, ..., None], TRUTH, ()),
        (colour(), TRUTH, ()),
        (grey(VOLUME), VOLUME, ()),
        (colour(VOLUME), VOLUME, ()),
        (colour().transpose(2, 0, 1), TRUTH, ("--channel-axis", 0)),
        (colour(VOLUME[2:4]).transpose(3, 0, 1, 2), VOLUME[2:4], ("--axes", "CTYX")),
    ],
)
def test_layouts(tmp_path, pixels, truth, options):
    np.save(tmp_path / "a.npy", pixels)
    segment(tmp_path / "a.npy", tmp_path / "MASK.NPY", *options)
    assert_array_equal(np.load(tmp_path / "MASK.NPY"), truth, strict=True)


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.zeros((3, 9, 9)), (), "--axes ZYX"),
        (np.zeros((9, 9, 5)), (), "--axes YXC"),
        (np.zeros((5, 6, 9, 9)), (), "--axes ZCYX"),
        (np.zeros((9, 9)), ("--axes", "ZYX"), "each axis of the shape (9, 9)"),
        (np.zeros((9, 9)), ("--channel-axis", 0), "leaves 1 spatial"),
        (np.zeros((9, 9)), ("--channel-axis", 2), "no such axis"),
        (np.zeros(9), (), "not an image"),
        (np.zeros((9, 9), complex), (), "complex128"),
        (np.full((9, 9), None), (), "Python objects"),
    ],
)
def test_refusals(tmp_path, pixels, options, cause):
    np.save(tmp_path / "a.npy", pixels)
    assert cause in refusal(tmp_path / "a.npy", tmp_path / "mask.npy", *options)
