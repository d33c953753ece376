import json
import pickle

import numpy as np
import pytest

import gpuseg
from tests.regions.scenes import blurred, dabs, mosaic, noise, specimen, worst_dice

IMAGE, TRUTH = specimen((160, 160), 9, 2)


@pytest.mark.parametrize("hint", [{"regions": 3}, {"seeds": dabs(TRUTH)}])
def test_a_rare_dark_region_does_not_take_the_blurred_outline(backend, hint):
    labels = gpuseg.partition(IMAGE, roi=TRUTH > 0, backend=backend, **hint).labels
    assert not (labels[np.hypot(*np.indices(TRUTH.shape) - 80) > 62] == 1).any()
    assert worst_dice(labels, TRUTH) > 0.9


def test_a_stored_fit_knows_the_fade():
    parts = gpuseg.partition(IMAGE, 3, roi=TRUTH > 0)
    again = gpuseg.partition(IMAGE, pickle.loads(pickle.dumps(parts.fit)), roi=TRUTH > 0)
    np.testing.assert_array_equal(again.labels, parts.labels)


def test_a_real_shell_stays():
    truth = 3 - np.digitize(np.hypot(*np.indices((140, 140)) - 70), [35, 60, 65])
    labels = gpuseg.partition(blurred(truth, 1) + 0.1 * noise(truth.shape), 3, roi=truth > 0).labels
    assert worst_dice(labels, truth) > 0.98


def test_an_roi_that_follows_nothing_is_trusted_to_its_border():
    truth, roi = mosaic((160, 160), 3, 5), np.indices((160, 160))[0] % 10 < 5
    labels = gpuseg.partition(blurred(truth) + 0.2 * noise(truth.shape), 3, roi=roi).labels
    assert worst_dice(labels, truth * roi) > 0.95


def test_a_fit_of_version_1_has_no_fade_and_opens(tmp_path):
    image, path = gpuseg.datasets.grains((96, 96), phases=3)[0], tmp_path / "fit.json"
    parts = gpuseg.partition(image, 3)
    parts.fit.save(path)
    stored = json.loads(path.read_text())
    del stored["fit"]["criterion"]["fade"]
    path.write_text(json.dumps(stored | {"version": 1}))
    np.testing.assert_array_equal(gpuseg.partition(image, gpuseg.RegionFit.load(path)).labels, parts.labels)
