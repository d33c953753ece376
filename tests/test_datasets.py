import numpy as np
import pytest
from scipy import stats

from gpuseg import datasets

SCENES = [name for name in datasets.__all__ if name != "silhouette"]


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("shape", [(51, 67), (26, 50, 54)])
def test_any_shape_and_a_seed_that_matters(name, shape):
    scene = getattr(datasets, name)
    image, truth = scene(shape)
    assert image.shape[: len(shape)] == truth.shape == shape
    assert image.dtype == np.float32
    assert 0.05 < (truth == 1 if name == "grains" else truth > 0).mean() < 0.5
    np.testing.assert_array_equal(scene(shape)[0], image)
    assert (scene(shape, seed=1)[0] != image).any()


@pytest.mark.parametrize("name", ["invisible_object", "bimodal_object", "correlated_colour"])
def test_unseen_objects_share_the_backgrounds_mean_and_variance(name):
    image, truth = getattr(datasets, name)((600, 600))
    np.testing.assert_allclose(image[truth].mean(0), image[~truth].mean(0), atol=0.015)
    np.testing.assert_allclose(image[truth].std(0), image[~truth].std(0), rtol=0.01)


def test_the_invisible_object_is_a_mirrored_rayleigh():
    image, truth = datasets.invisible_object((600, 600))
    skew = float(stats.rayleigh.stats(moments="s"))
    assert (stats.skew(image[truth]), stats.skew(image[~truth])) == pytest.approx((-skew, skew), abs=0.03)
