"""What a default segmentation may ask of the device."""

import numpy as np
import pytest

import gpuseg
from gpuseg import datasets

MOST_LAUNCHES, MOST_DOWNLOADS = 150, 20


@pytest.mark.parametrize(
    "dataset", [datasets.invisible_object, datasets.noisy_object, datasets.shaded_object]
)
def test_default_segmentation_keeps_to_its_budgets(emulated_backend, dataset):
    image, traffic, downloads = dataset()[0], emulated_backend.traffic, []
    result = gpuseg.segment(
        image, backend=emulated_backend, callback=lambda _: downloads.append(traffic.downloads)
    )

    assert traffic.launches + traffic.uploads <= MOST_LAUNCHES
    assert traffic.downloads <= MOST_DOWNLOADS
    assert np.diff(downloads).max(initial=0) <= 1
    assert np.mean(result.mask != gpuseg.segment(image, backend="numpy").mask) < 1e-3


def test_array_calls_count_as_launches_unless_they_make_views(emulated_backend):
    xp, traffic = emulated_backend.xp, emulated_backend.traffic
    array = xp.ascontiguousarray(xp.empty((2, 3), np.uint8)[None].reshape(-1))
    assert traffic.launches == 0
    array[:] = xp.concatenate([xp.zeros(3, np.uint8), ~array[:3]])
    assert traffic.launches == 4
