"""Every model is fitted from summaries that add up, and then applied within a declared reach."""

import numpy as np
import pytest

import gpuseg
from gpuseg.image.inputs import check_inputs
from gpuseg.image.loading import load
from gpuseg.image.problem import pose
from gpuseg.models import MODELS
from gpuseg.models.energy import written_out
from gpuseg.models.local_contrast import contrast_for

IMAGE, TRUTH = gpuseg.datasets.noisy_object((96, 128), noise=0.2)


def problem_of(image, backend, intensities=None):
    return load(check_inputs(image, backend), backend, intensities)


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"local_contrast", "guided"}))
def test_the_summaries_of_blocks_add_up_to_that_of_the_image(name, numpy_backend):
    whole = problem_of(IMAGE, numpy_backend)
    statistics, mask = MODELS[name].energy(whole, TRUTH).source, TRUTH.copy()
    mask[:, 63:65] = False  # Histograms keep the boundary's pixels apart, so none may lie on the cut.
    halves = [
        statistics.summarise(
            problem_of(IMAGE[part], numpy_backend, whole.picture.intensities).picture, mask[part]
        )
        for part in (np.s_[:, :64], np.s_[:, 64:])
    ]
    np.testing.assert_allclose(sum(halves), statistics.summarise(whole.picture, mask), rtol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        "auto",
        "chan_vese",
        gpuseg.Bhattacharyya(features="texture"),
        gpuseg.ChanVese(radius=4),
        gpuseg.LocalGaussian(4),
    ],
    ids=str,
)
def test_a_force_looks_no_farther_than_its_reach(model, numpy_backend):
    fit, spoilt = gpuseg.fit(IMAGE, model), IMAGE.copy()
    spoilt[::2, :40] = 1 - spoilt[::2, :40]
    first, second = (
        written_out(
            fit.criterion.evidence(problem_of(image, numpy_backend, fit.intensities).picture, TRUTH).force
        )
        for image in (IMAGE, spoilt)
    )
    beyond = np.s_[:, 40 + int(fit.criterion.reach) :]
    np.testing.assert_allclose(first[beyond], second[beyond], atol=1e-3)
    assert abs(first - second).max() > 0.1


def test_new_hints_do_not_measure_the_picture_again(emulated_backend):
    first = problem_of(IMAGE, emulated_backend)
    found, launches = contrast_for(first), emulated_backend.traffic.launches
    assert contrast_for(pose(first.picture, "bright", box=np.s_[5:90, 5:120])) is found
    assert emulated_backend.traffic.launches - launches < launches / 4
