"""A batch takes the launches of one image, and gives each image the bits of a single call."""

import numpy as np
import pytest

from gpuseg.backends.cuda.launcher import MAX_BATCH
from gpuseg.backends.per_image import Diverged, PerImage
from tests.backends.cases import CASES, Scene, run

IMAGES = np.arange(24, dtype=np.float32).reshape(3, 2, 4)


@pytest.fixture
def batch(cuda_backend):
    return cuda_backend.batched(len(IMAGES))


@pytest.fixture
def hidden(cuda_backend, batch):
    return batch.hide_images(cuda_backend.asarray(IMAGES))


def assert_holds(batch, array, expected):
    on_host = batch.to_host(array)
    assert isinstance(on_host, PerImage)
    assert batch.show_images(array).flags.c_contiguous
    np.testing.assert_array_equal(np.asarray(on_host), expected, strict=True)


# The sizes are odd, so that the second image is not aligned.
@pytest.mark.parametrize("shape", [(33, 131), (5, 9, 7)], ids=["2D", "3D"])
@pytest.mark.parametrize("case", CASES)
def test_batch_equals_single_calls(cuda_backend, case, shape):
    batch = cuda_backend.batched(2)
    together = run(batch, case, Scene(shape, 0), Scene(shape, 1))
    apart = (run(cuda_backend, case, Scene(shape, seed)) for seed in range(2))
    for both, *each in zip(together, *apart, strict=True):
        assert_holds(batch, both, np.stack([array.get() for array in each]))


@pytest.mark.parametrize("case", CASES)
def test_batch_takes_the_launches_of_one_image(emulated_backend, case):
    def launches(backend, count):
        emulated_backend.traffic.reset()
        run(backend, case, *(Scene((5, 7), seed) for seed in range(count)))
        return emulated_backend.traffic.launches

    emulated_backend.launch.scratch(0, 3)
    assert launches(emulated_backend.batched(3), 3) == launches(emulated_backend, 1)


def test_array_looks_like_one_image(batch, hidden):
    assert (hidden.shape, hidden.size, hidden.ndim, hidden.dtype, len(hidden)) == (
        (2, 4),
        8,
        2,
        np.float32,
        2,
    )
    assert_holds(batch, hidden[0], IMAGES[:, 0])
    assert_holds(batch, hidden[None], IMAGES[:, None])
    assert_holds(batch, hidden.reshape(-1), IMAGES.reshape(3, 8))
    assert_holds(batch, hidden.reshape((4, 2)), IMAGES.reshape(3, 4, 2))
    assert_holds(batch, ~batch.xp.zeros((2, 4), bool), np.ones(IMAGES.shape, bool))
    assert_holds(batch, batch.xp.concatenate([hidden, hidden]), np.concatenate([IMAGES, IMAGES], 1))


@pytest.mark.parametrize(
    "use",
    [
        lambda array, xp: array + 1,
        lambda array, xp: array != 0,
        lambda array, xp: np.ones(4) * array,
        lambda array, xp: array[1:],
        lambda array, xp: array.__setitem__(0, 1),
        lambda array, xp: array.sum(),
        lambda array, xp: float(array),
        lambda array, xp: np.asarray(array),
        lambda array, xp: xp.exp(array),
    ],
)
def test_any_other_use_parts_the_images(batch, hidden, use):
    with pytest.raises(Diverged) as caught:
        use(hidden, batch.xp)
    assert len(set(caught.value.keys)) == len(IMAGES)


def test_plain_arrays_are_shared_by_the_images(cuda_backend, batch, hidden):
    for shared in IMAGES[0], cuda_backend.asarray(IMAGES[0]):
        assert_holds(batch, batch.asarray(shared), IMAGES[[0, 0, 0]])
    offsets = np.float32([[1], [2], [3]])
    mixed = batch.mix(hidden[None], np.array([[2.0]]), offsets.view(PerImage))
    assert_holds(batch, mixed[0], 2 * IMAGES + offsets[:, None])


def test_choose_takes_one_mask_or_the_other(batch):
    masks = IMAGES % 3 == 0
    mask = batch.asarray(masks.view(PerImage))
    chosen = batch.choose(np.array([True, False, True]), mask, ~mask)
    assert_holds(batch, chosen, np.stack([masks[0], ~masks[1], masks[2]]))


def test_arrays_of_another_count_are_refused(cuda_backend, batch, hidden):
    with pytest.raises(ValueError, match="3 images"):
        batch.hide_images(cuda_backend.asarray(IMAGES[:2]))
    for stranger in cuda_backend.asarray(IMAGES[0]), cuda_backend.batched(2).asarray(IMAGES[0]):
        with pytest.raises(TypeError, match="batch of 3"):
            batch.blend(hidden, stranger, 1.0)


def test_no_batch_exceeds_the_grid(cuda_backend):
    assert cuda_backend.batched(MAX_BATCH + 1) is None
