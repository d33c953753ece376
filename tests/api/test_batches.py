import numpy as np
import pytest

import gpuseg
from gpuseg import datasets
from tests.support import dice

SHAPE = 48, 56
TRUTH = datasets.silhouette(SHAPE)
NOISY = [datasets.noisy_object(SHAPE, noise=0.2, seed=seed)[0] * (seed + 1) for seed in range(3)]


def assert_same_as_single_calls(images, backend, model="auto", **options):
    results = gpuseg.segment_many(images, model, backend=backend, **options)
    assert len(results) == len(images)
    for image, together in zip(images, results, strict=True):
        alone = gpuseg.segment(image, model, backend=backend, **options)
        np.testing.assert_array_equal(together.mask, alone.mask)
        assert (together.model, together.reason, together.n_iter) == (alone.model, alone.reason, alone.n_iter)
        np.testing.assert_allclose(together.history, alone.history, rtol=1e-5)
    return results


def test_unlike_images_each_take_their_own_course(backend):
    noise = np.random.default_rng(0).standard_normal((2, *SHAPE), np.float32)
    unseen = [datasets.bimodal_object(SHAPE, seed=seed)[0] for seed in range(4)]
    holed = [np.where(np.eye(*SHAPE, k), np.float32(np.nan), NOISY[0]) for k in (0, 5)]
    images = np.stack(
        [*NOISY, *unseen, -NOISY[0], *noise, *noise * 0, *holed, datasets.shaded_object(SHAPE)[0]]
    )
    results = assert_same_as_single_calls(images, backend)
    assert results.mask.shape == images.shape
    assert len({result.n_iter for result in results[3:7]}) > 1, "some should rest while others go on"
    assert dice(results[0].mask, TRUTH) > 0.97
    assert not results[8:12].mask.any()


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"model": name}
            for name in ("region_competition", "chan_vese", "ambiguous_regions", "local_gaussian")
        ),
        {"foreground": "dark"},
        {"smoothness": 0},
        {"spacing": (2, 1), "solver": "level_set"},
        {"model": gpuseg.fit(NOISY[1], backend="numpy")},
    ],
    ids=str,
)
def test_options_apply_to_each_image(backend, options):
    assert_same_as_single_calls(NOISY[:2], backend, **options)


def test_large_images_in_threads_give_what_single_calls_give():
    images = [gpuseg.datasets.noisy_object((730, 730), seed=seed)[0] for seed in range(3)]
    assert np.array_equal(gpuseg.segment_many(images).mask, [gpuseg.segment(image).mask for image in images])


def test_colour_and_volumes(backend):
    colour = [datasets.correlated_colour(SHAPE, seed=seed)[0] for seed in range(2)]
    volumes = [datasets.noisy_object((16, 18, 20), noise=0.2, seed=seed)[0] for seed in range(2)]
    results = assert_same_as_single_calls([*colour, *volumes], backend)
    assert all(result.mask.any() for result in results)
    with pytest.raises(ValueError, match="cannot be stacked"):
        _ = results.mask


def test_a_device_stack_gives_a_device_stack(cuda_backend):
    mask = gpuseg.segment_many(cuda_backend.asarray(np.stack(NOISY)), backend=cuda_backend).mask
    assert isinstance(mask, cuda_backend.xp.ndarray)
    assert dice(cuda_backend.to_host(mask), np.stack([TRUTH] * 3)) > 0.97


def test_hints_are_shared_or_given_for_each_image():
    shared = gpuseg.segment_many(iter(NOISY), "chan_vese", init=~TRUTH)
    each = gpuseg.segment_many(
        NOISY, "chan_vese", init=[TRUTH, ~TRUTH, None], box=[None, None, (2, 2, 24, 54)]
    )
    assert [bool(result.mask[0, 0]) for result in (*shared, *each)] == [True, True, True, False, True, False]
    assert each.mask[2, :24].any()
    assert not each.mask[2, 24:].any()


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ([], {}, "empty"),
        ("a.png", {}, "iterable of arrays"),
        (NOISY[0], {}, "dimensions"),
        (NOISY, {"init": [TRUTH] * 2}, "2 entries for 3 images"),
        (NOISY, {"smooth": 1}, "smooth"),
        ([NOISY[0], NOISY[1] * np.nan], {}, "(?s)no finite pixel.*image 1"),
    ],
)
def test_errors_name_the_cause(backend, images, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gpuseg.segment_many(images, backend=backend, **options)
