import numpy as np
import PIL.Image
import pytest

import gpuseg

pyplot = pytest.importorskip("matplotlib.pyplot")


@pytest.fixture(autouse=True)
def no_window():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def extent(ax):
    """The left, top, right and bottom of the outline."""
    return ax.collections[0].get_paths()[0].get_extents().extents.tolist()


def test_the_outline_follows_pixel_edges_even_along_the_border():
    mask = np.zeros((20, 30), bool)
    mask[:5, 10:22] = True
    assert extent(gpuseg.plot.outline(mask * 7, mask)) == [9.5, -0.5, 21.5, 4.5]


def test_slices_cross_the_object_in_true_proportion():
    mask = np.zeros((10, 20, 30), bool)
    mask[1:4, 12:18, 3:11] = True
    figure = gpuseg.plot.slices(mask, gpuseg.segment(mask, "chan_vese", smoothness=0, spacing=(3, 1, 1)))
    assert [extent(ax) for ax in figure.axes] == [
        [2.5, 11.5, 10.5, 17.5],
        [2.5, 0.5, 10.5, 3.5],
        [11.5, 0.5, 17.5, 3.5],
    ]
    assert [ax.get_aspect() for ax in figure.axes] == [1, 3, 3]
    assert not gpuseg.plot.slices(mask, mask, at=(9, 12, 3)).axes[0].collections


@pytest.mark.parametrize(
    ("name", "shape", "other"), [("outline", (6, 6, 6), "slices"), ("slices", (6, 6), "outline")]
)
def test_the_wrong_figure_points_to_the_right_one(name, shape, other):
    with pytest.raises(ValueError, match=f"use {other}"):
        getattr(gpuseg.plot, name)(np.zeros(shape), np.zeros(shape, bool))


@pytest.mark.parametrize(
    ("name", "value", "options", "cause"),
    [
        ("slices", 0, {"at": (1, 2)}, "at must give"),
        ("slices", 0, {"at": (1, 2, 6)}, "at must give"),
        ("densities", 0, {"channel": 1}, "channel must be"),
        ("densities", np.nan, {}, "no finite pixel"),
    ],
)
def test_bad_arguments_are_named(name, value, options, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(gpuseg.plot, name)(np.full((6, 6, 6), value), np.zeros((6, 6, 6), bool), **options)


def test_densities_match_the_gaussians_that_made_the_image():
    image, truth = gpuseg.datasets.noisy_object(noise=0.5)
    lines = gpuseg.plot.densities(image, truth).lines
    assert [line.get_label() for line in lines] == ["object", "background"]
    for line, mean in zip(lines, (1, 0), strict=True):
        values, density = line.get_data()
        assert density == pytest.approx(np.exp(-2 * (values - mean) ** 2) / np.sqrt(np.pi / 2), abs=0.04)


def test_the_history_shows_every_iteration_once():
    result = gpuseg.segment(gpuseg.datasets.invisible_object((128, 128))[0])
    points = np.vstack([line.get_xydata() for line in gpuseg.plot.history(result).lines])
    assert result.n_iter > 1
    assert dict(points[~np.isnan(points[:, 1])].tolist()) == dict(
        enumerate((s.energy for s in result.history), 1)
    )


@pytest.mark.parametrize("shape", [(48, 48), (16, 24, 24)])
def test_the_evolution_has_a_frame_for_each_iteration_and_the_result(tmp_path, shape):
    states = []
    image, _ = gpuseg.datasets.noisy_object(shape, noise=0.2)
    animation = gpuseg.plot.evolution(image, "chan_vese", max_iter=2, callback=states.append)
    animation.save(tmp_path / "run.gif", writer="pillow", dpi=40)
    with PIL.Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == len(states) + 1 > 1


def test_each_object_and_each_region_is_drawn():
    image, truth = gpuseg.datasets.nuclei((78, 78))
    (outlines,) = gpuseg.plot.outline(image[..., 0], gpuseg.segment(image[..., 0]).objects()).collections
    assert len(outlines.get_paths()) == truth.max()

    image, _ = gpuseg.datasets.grains((96, 96), phases=3)
    peaks = [
        line.get_xdata()[line.get_ydata().argmax()]
        for line in gpuseg.plot.densities(image, gpuseg.partition(image, 3)).lines
    ]
    np.testing.assert_allclose(peaks, [1, 2, 3], atol=0.25)
