import gc
import pickle
import subprocess
import sys

import numpy as np
import pytest

import gpuseg
from gpuseg.image.picture import Picture
from tests.support import ball, distance_from, with_noise

SHAPE, CENTRE, RADIUS = (90, 100), (41.3, 55.6), 25
IMAGE = with_noise(ball(SHAPE, CENTRE, RADIUS), 0.1)


def test_phi_is_the_distance_to_the_circle():
    result = gpuseg.segment(IMAGE)
    np.testing.assert_array_equal(result.phi < 0, result.mask)
    np.testing.assert_allclose(result.phi, distance_from(CENTRE, SHAPE) - RADIUS, atol=1)


def test_contours_are_rows_and_columns_between_the_pixels():
    (curve,) = gpuseg.segment(IMAGE).contours()
    errors = np.linalg.norm(curve - CENTRE, axis=1) - RADIUS
    assert np.sqrt(np.mean(errors**2)) < 0.2
    np.testing.assert_array_equal(curve[0], curve[-1])


def test_contours_of_nothing_and_of_volumes():
    assert gpuseg.segment(np.zeros((9, 9))).contours() == []
    with pytest.raises(ValueError, match="2D"):
        gpuseg.segment(np.zeros((9, 9, 9))).contours()


def test_history_and_callback_tell_the_same_story():
    states = []
    result = gpuseg.segment(IMAGE, "bhattacharyya", box=(10, 20, 80, 90), callback=states.append)
    assert [state.n_iter for state in states] == list(range(1, result.n_iter + 1))
    assert [(s.energy, s.changed, s.cell) for s in states] == list(result.history)
    assert [state.cell for state in states] == sorted((state.cell for state in states), reverse=True)
    np.testing.assert_array_equal(states[-1].mask, result.mask)
    assert states[-1].changed == (states[-1].mask != states[-2].mask).sum()
    np.testing.assert_allclose(states[-1].densities.sum(1), 1)
    assert states[-1].force[41, 55] < 0 < states[-1].force[11, 21]
    assert states[-1].ambiguous_region is None


def test_a_true_return_value_stops_the_run():
    result = gpuseg.segment(IMAGE, "chan_vese", callback=lambda state: state.n_iter == 2)
    assert (result.n_iter, result.reason, result.converged) == (2, "callback", False)


def test_max_iter_caps_the_run():
    full = gpuseg.segment(IMAGE, "chan_vese")
    for cap in range(1, full.n_iter + 1):
        result = gpuseg.segment(IMAGE, "chan_vese", max_iter=cap)
        assert result.history == full.history[:cap]
        assert result.converged == (cap == full.n_iter)


def test_progress_goes_to_standard_error(capsys):
    pytest.importorskip("tqdm")
    result = gpuseg.segment(IMAGE, progress=True)
    printed = capsys.readouterr()
    assert f"{result.n_iter} iterations" in printed.err
    assert not printed.out


def test_a_result_can_be_sent_to_another_process():
    result = gpuseg.segment(IMAGE)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).phi, result.phi)


def test_importing_loads_no_optional_package():
    heavy = {"cupy", "torch", "dask", "zarr", "matplotlib", "skimage", "scipy", "tqdm", "click"}
    check = f"import sys, gpuseg; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"


def test_a_call_leaves_no_array_for_the_garbage_collector():
    gpuseg.segment(IMAGE)
    gc.collect()
    gc.disable()
    earlier = sum(type(each) is Picture for each in gc.get_objects())
    try:
        gpuseg.segment(IMAGE)
        assert sum(type(each) is Picture for each in gc.get_objects()) == earlier
    finally:
        gc.enable()


def test_phi_and_objects_keep_to_their_budgets_on_a_device(emulated_backend):
    result = gpuseg.segment(
        emulated_backend.asarray(gpuseg.datasets.nuclei((64, 64))[0][..., 0]), backend=emulated_backend
    )
    traffic = emulated_backend.traffic
    for work, most_launches, most_downloads in (lambda: result.phi, 26, 2), (result.objects, 45, 9):
        launches, downloads = traffic.launches, traffic.downloads
        work()
        assert traffic.launches - launches <= most_launches
        assert traffic.downloads - downloads <= most_downloads
