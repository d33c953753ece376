import pytest

import gpuseg
from tests.support import ball, dice, with_noise


@pytest.mark.parametrize("scene", ["invisible_object", "bimodal_object", "striped_object"])
def test_grows_from_a_circle_to_the_object(scene):
    image, truth = getattr(gpuseg.datasets, scene)()
    result = gpuseg.segment(
        image, "bhattacharyya", init=ball(truth.shape, (160, 112), 40), solver="level_set"
    )
    assert dice(result.mask, truth) > 0.9
    assert result.converged


def test_moves_only_the_boundary():
    shape = 128, 200
    solid = ball(shape, (64, 64), 50)
    image = with_noise(solid & ~ball(shape, (64, 64), 18) | ball(shape, (64, 165), 20), 0.05)
    found = gpuseg.segment(image, "bhattacharyya", init=ball(shape, (64, 64), 42), solver="level_set").mask
    assert dice(found, solid) > 0.99


@pytest.mark.parametrize("setting", [{"epsilon": 0.5}, {"dt": 0}, {"steps": 0}, {"tolerance": -1}])
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        gpuseg.LevelSet(**setting)
