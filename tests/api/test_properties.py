import numpy as np
import pytest

import gpuseg
from tests.support import SOLVERS, UNGUIDED_MODELS, differs_only_at_boundary

hypothesis = pytest.importorskip("hypothesis")
st = pytest.importorskip("hypothesis.strategies")
arrays = pytest.importorskip("hypothesis.extra.numpy")
given = hypothesis.given
seeded = hypothesis.settings(derandomize=True, database=None, deadline=None, max_examples=30)

models = st.sampled_from(["auto", *UNGUIDED_MODELS])
shapes = st.tuples(st.integers(70, 110), st.integers(70, 110))
scenes = st.builds(gpuseg.datasets.noisy_object, shapes, noise=st.floats(0.02, 0.2), seed=st.integers(0, 99))


@pytest.mark.parametrize("seed", range(150))
def test_no_shape_or_gap_breaks_the_default(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.choice([1, 2, 3, 6, 17, 40], rng.choice([2, 3])))
    channels = rng.choice([1, 3, 10])
    image = rng.poisson(rng.choice([0.05, 3]), (*shape, 1)) * rng.random(channels)
    image += rng.choice([0, 0.05]) * rng.standard_normal(image.shape)
    missing = rng.random(shape) < rng.choice([0, 0.5, 0.95])
    missing.flat[0], image[0] = False, 9
    image[missing] = np.nan
    result = gpuseg.segment(image, channel_axis=-1, spacing=rng.choice([0.1, 1, 5], len(shape)))
    assert not result.mask[missing].any()
    assert 0 <= result.confidence <= 1


@seeded
@given(scenes, models, st.integers(-60, 60), st.sampled_from([-1.7, 1.3]), st.floats(-1e6, 1e6))
def test_an_affine_change_of_intensities_keeps_the_mask(scene, model, power, gain, offset):
    image = scene[0].astype(float)
    changed = (image + offset) * gain * 10.0**power
    before, after = (gpuseg.segment(each, model).mask for each in (image, changed))
    # A sample's median is its upper middle value, so an inversion can tip a few pixels.
    assert np.mean(before != after) <= (0 if gain > 0 else 0.003)


@seeded
@given(scenes, models, st.sampled_from([np.transpose, np.flipud, np.fliplr]))
def test_the_mask_follows_a_transpose_or_flip(scene, model, move):
    image, _ = scene
    assert differs_only_at_boundary(
        move(gpuseg.segment(image, model).mask), gpuseg.segment(move(image), model).mask
    )


@seeded
@given(
    scenes, models, st.sampled_from(SOLVERS), st.integers(0, 999), st.sampled_from([0, 1, 5]), st.booleans()
)
def test_constraints_always_hold(scene, model, solver, seed, smoothness, connected):
    image, rng = scene[0], np.random.default_rng(seed)
    top, left, bottom, right = box = *rng.integers(0, 30, 2), *rng.integers(40, 70, 2)
    roi, allowed = rng.random(image.shape) < 0.9, np.zeros(image.shape, bool)
    allowed[top:bottom, left:right] = roi[top:bottom, left:right]
    seeds = rng.choice(3, image.shape, p=[0.98, 0.01, 0.01]) * allowed
    options = {
        "solver": solver,
        "smoothness": smoothness,
        "connected": connected,
        "max_iter": rng.integers(1, 12),
    }

    mask = gpuseg.segment(image, model, box=box, seeds=seeds, roi=roi, **options).mask

    assert mask[seeds == 1].all()
    assert not mask[(seeds == 2) | ~allowed].any()


@hypothesis.settings(seeded, max_examples=200)
@given(
    arrays.arrays(
        arrays.boolean_dtypes()
        | arrays.integer_dtypes()
        | arrays.unsigned_integer_dtypes()
        | arrays.floating_dtypes(),
        arrays.array_shapes(min_dims=2, max_dims=3, max_side=12),
    ),
    models,
    st.sampled_from(SOLVERS),
    st.sampled_from([None, "auto"]),
    st.booleans(),
)
def test_no_shape_or_dtype_crashes(image, model, solver, channel_axis, boxed):
    has_channels = channel_axis == "auto" and image.ndim == 3 and image.shape[-1] <= 4
    shape = image.shape[:-1] if has_channels else image.shape
    hypothesis.assume(np.isfinite(image).reshape(*shape, -1).all(-1).any())
    box = (0,) * len(shape) + shape if boxed else None
    mask = gpuseg.segment(
        image, model, solver=solver, box=box, channel_axis=-1 if has_channels else None
    ).mask
    assert (mask.shape, mask.dtype) == (shape, bool)
