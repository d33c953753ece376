"""On CUDA, the images that one `Fit` is applied to share launches, and get the results of single calls."""

from dataclasses import replace

import numpy as np
import pytest

import gpuseg
from gpuseg.api import stacks
from gpuseg.datasets import correlated_colour, noisy_object

SHAPE = 22, 37


def images_of(dataset, count, shape=SHAPE):
    return np.stack([np.roll(dataset(shape, seed=seed)[0], 3 * seed, 1) for seed in range(count)])


def assert_same_as_single_calls(images, fit, backend):
    """Returns the share of their launches that it took."""
    traffic = backend.traffic
    results, shared = gpuseg.segment_many(images, fit, backend=backend), traffic.launches
    for image, together in zip(images, results, strict=True):
        alone = gpuseg.segment(image, fit, backend=backend)
        np.testing.assert_array_equal(together.mask, alone.mask)
        assert (together.history, together.reason, together.confidence) == (
            alone.history,
            alone.reason,
            alone.confidence,
        )
    assert results.mask.any()
    return shared / (traffic.launches - shared)


@pytest.mark.parametrize(
    ("dataset", "model"),
    [(noisy_object, "local_contrast"), (noisy_object, "chan_vese"), (correlated_colour, "bhattacharyya")],
)
def test_launches_are_shared(emulated_backend, dataset, model):
    fit = gpuseg.fit(dataset((96, 96))[0], model, backend="numpy")
    assert assert_same_as_single_calls(images_of(dataset, 5), fit, emulated_backend) < 0.85


def test_volumes_whose_ground_is_wanted(emulated_backend):
    images = images_of(noisy_object, 2, (6, 8, 14))
    fit = gpuseg.fit(noisy_object((24, 24, 24))[0], backend="numpy")
    assert_same_as_single_calls(
        images, replace(fit, criterion=replace(fit.criterion, inverted=True)), emulated_backend
    )


def test_images_with_holes_or_many_rounds_go_on_alone(emulated_backend, monkeypatch):
    monkeypatch.setattr(stacks, "FORESIGHT", 0)
    monkeypatch.setattr(stacks, "MOST_IMAGES", 3)
    images = images_of(noisy_object, 4)
    images[1, 3:6, 4:9] = np.nan
    fit = gpuseg.fit(noisy_object((96, 96))[0], "chan_vese", backend="numpy")
    assert_same_as_single_calls(images, fit, emulated_backend)


def test_error_names_the_image(emulated_backend):
    images = images_of(noisy_object, 2)
    fit = gpuseg.fit(noisy_object((96, 96))[0], backend="numpy")
    images[1] = np.nan
    with pytest.raises(ValueError, match=r"(?s)no finite pixel.*image 1"):
        gpuseg.segment_many(images, fit, backend=emulated_backend)
