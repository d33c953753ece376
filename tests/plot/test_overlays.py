import base64
import re
import sys
from dataclasses import replace
from io import BytesIO

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal

import gpuseg

MASK = np.zeros((32, 64), bool)
MASK[8:16, 40:56] = True


def coloured(picture):
    return picture[..., 0] != picture[..., 1]


def test_the_outline_runs_just_outside_the_object():
    picture = gpuseg.plot.overlay(np.zeros(MASK.shape), MASK)
    expected = np.zeros((256, 512), bool)
    expected[63:129, 319:449] = True
    expected[64:128, 320:448] = False
    assert_array_equal(picture[..., 0] == 255, expected)


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1)])
def test_a_photograph_keeps_its_colours(axes):
    photograph = np.full((*MASK.shape, 3), (10, 120, 90), np.uint8)
    assert gpuseg.plot.overlay(photograph.transpose(axes), MASK)[0, 0].tolist() == [10, 120, 90]


def test_a_photograph_with_masked_pixels_keeps_its_colours():
    photograph = np.ma.masked_array(np.full((*MASK.shape, 3), (10, 120, 90), np.uint8))
    photograph[-1] = np.ma.masked
    picture = gpuseg.plot.overlay(photograph, MASK)
    assert picture[[0, -1], 0].tolist() == [[10, 120, 90], [0, 0, 0]]


def test_an_object_in_the_last_of_many_channels_shows():
    image = np.zeros((*MASK.shape, 6), np.uint8)
    image[..., 5] = MASK
    assert_array_equal(gpuseg.plot.overlay(image, np.zeros_like(MASK))[4::8, 4::8].any(axis=-1), MASK)


def test_hot_and_missing_pixels_do_not_spoil_the_contrast():
    image = np.where(MASK, 1000.5, 1000.0)
    image[0, :3] = 1e9, np.nan, np.inf
    picture = gpuseg.plot.overlay(image, np.zeros_like(MASK))
    assert (picture[100, 400, 0], picture[200, 100, 0]) == (255, 0)


def test_a_volume_is_cut_through_its_object_in_true_proportion():
    mask = np.zeros((8, 64, 64), bool)
    mask[1:3, 50:58, 4:12] = True
    picture = gpuseg.plot.overlay(np.zeros(mask.shape), mask, spacing=(4, 1, 1))
    for panel in np.array_split(coloured(picture), 3, axis=1):
        assert (panel.any(axis=0).sum(), panel.any(axis=1).sum()) == (66, 66)


def test_a_single_pixel_shows_in_a_large_image():
    mask = np.zeros((30, 9000), bool)
    mask[11, 4001] = True
    assert coloured(gpuseg.plot.overlay(np.zeros(mask.shape), mask)).any()


def test_a_mask_of_another_shape_is_refused():
    with pytest.raises(ValueError, match=r"\(64, 32\)"):
        gpuseg.plot.overlay(MASK.T, MASK)


def test_a_result_shows_itself_without_matplotlib_and_escapes_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = gpuseg.segment(MASK, "chan_vese", smoothness=0)
    html = replace(result, model="<b>mine</b>")._repr_html_()
    assert "&lt;b&gt;mine&lt;/b&gt;" in html
    assert "128 pixels" in html
    png = base64.b64decode(re.search('base64,(.*?)"', html)[1])
    assert_array_equal(np.asarray(PIL.Image.open(BytesIO(png)))[4::8, 4::8].any(axis=-1), MASK)


def test_a_figure_names_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"gpuseg\[plot\]"):
        gpuseg.plot.outline(MASK, MASK)


def test_a_lazy_mask_is_not_computed_to_be_shown():
    def fail(block):
        raise AssertionError("computed")

    lazy = pytest.importorskip("dask.array").from_array(MASK).map_blocks(fail, meta=MASK[:0, :0])
    assert "(32, 64)" in replace(gpuseg.segment(MASK), mask=lazy)._repr_html_()


def test_a_line_parts_objects_that_touch():
    labels = np.zeros((64, 64), int)
    labels[16:48, 8:32], labels[16:48, 32:56] = 1, 2
    for layer, lines in (labels, 3), (labels > 0, 2):
        across = (gpuseg.plot.overlay(np.zeros((64, 64)), layer)[256] == (255, 32, 176)).all(-1)
        assert np.count_nonzero(np.diff(across * 1) == 1) == lines


def test_each_region_has_its_own_colour():
    layers = np.tile(np.repeat([0, 2, 1], 20), (60, 1))
    picture = gpuseg.plot.overlay(np.zeros((60, 60)), gpuseg.partition(layers, 3))
    assert len(np.unique(picture[256, [80, 256, 430]], axis=0)) == 3
