"""Arrays as users have them give the clean array's mask, or an error that names the cause."""

import numpy as np
import pytest

import gpuseg
from tests.support import dice

VALUES, TRUTH = gpuseg.datasets.noisy_object((60, 70), noise=0.3)
GREY = np.clip(VALUES * 60 + 90, 0, 255).astype(np.uint8)
SPOTS = np.random.default_rng(0).random(GREY.shape) < 0.001

FORMS = {
    "float64 on an offset": GREY + 1e12,
    "tiny float32": GREY * np.float32(1e-30),
    "huge float32": (GREY - np.float32(128)) * np.float32(2e36),
    "huge float64": (GREY - 128.0) * 1e300,
    "float16": GREY.astype("f2"),
    "long double": GREY.astype(np.longdouble),
    "int8": (GREY.astype(int) - 128).astype("i1"),
    "uint64": GREY.astype("u8") << 50,
    "big-endian": (GREY.astype("u2") * 200).astype(">u2"),
    "inverted": ~GREY,
    "hot pixels": np.where(SPOTS, 65535, GREY.astype("u2")),
    "NaN": np.where(SPOTS, np.nan, GREY),
    "infinite": np.where(SPOTS, -np.inf, GREY),
    "masked": np.ma.array(np.where(SPOTS, 1e9, GREY), mask=SPOTS),
    "masked with no mask": np.ma.array(GREY),
    "Fortran order": np.asfortranarray(GREY, "f4"),
    "negative strides": GREY[::-1].astype("f4")[::-1],
    "read-only": np.broadcast_to(GREY.astype("f4"), GREY.shape),
    "lists": GREY.tolist(),
    "one channel": GREY[..., None],
    "grey as RGBA": np.dstack([GREY, GREY, GREY, np.full_like(GREY, 255)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_mask(backend, form):
    mask = gpuseg.segment(FORMS[form], backend=backend).mask
    assert type(mask) is np.ndarray
    assert dice(mask, gpuseg.segment(GREY).mask) > 0.99
    assert dice(mask, TRUTH) > 0.97


def test_missing_pixels_are_never_object():
    assert not gpuseg.segment(np.where(np.eye(60, 70), np.nan, GREY)).mask.diagonal().any()


def test_channel_axis():
    colour, reference = np.stack([GREY, ~GREY, GREY // 2]), gpuseg.segment(GREY).mask
    assert dice(gpuseg.segment(colour, channel_axis=0).mask, reference) > 0.99
    assert dice(gpuseg.segment(colour.swapaxes(0, 1), channel_axis=-2).mask, reference) > 0.99
    assert dice(gpuseg.segment(GREY[None], channel_axis=None).mask[0], reference) > 0.99


def test_inputs_are_left_alone_and_calls_repeat():
    arguments = {
        "image": VALUES.copy(),
        "init": TRUTH.copy(),
        "roi": ~SPOTS,
        "seeds": np.zeros(TRUTH.shape, "u1"),
    }
    arguments["seeds"][40, 30] = 1
    for array in arguments.values():
        array.flags.writeable = False
    first, second = (gpuseg.segment(**arguments).mask for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert not any(np.shares_memory(first, array) for array in arguments.values())


def test_device_arrays_stay_on_the_device(cuda_backend):
    image, init = cuda_backend.asarray(VALUES), cuda_backend.asarray(np.roll(TRUTH, 2))
    result = gpuseg.segment(image, init=init, backend=cuda_backend)
    for array in result.mask, result.phi, gpuseg.ops.heaviside(image, backend=cuda_backend):
        assert isinstance(array, cuda_backend.xp.ndarray)
    assert dice(cuda_backend.to_host(result.mask), TRUTH) > 0.97
    np.testing.assert_array_equal(cuda_backend.to_host(image), VALUES)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_tensor_in_gives_a_tensor_out(dtype, device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("torch sees no GPU")
    image = torch.tensor(VALUES.T, dtype=getattr(torch, dtype), device=device, requires_grad=True).T
    for backend in gpuseg.available_backends():
        result = gpuseg.segment(image, roi=torch.ones(TRUTH.shape, device=device), backend=backend)
        assert (result.mask.dtype, result.mask.device, result.phi.device) == (
            torch.bool,
            image.device,
            image.device,
        )
        assert dice(result.mask.cpu().numpy(), TRUTH) > 0.97
        assert gpuseg.segment_many(torch.stack([image] * 2), backend=backend).mask.device == image.device


def test_an_array_api_array_in_gives_one_out():
    strict = pytest.importorskip("array_api_strict")
    image = strict.asarray(VALUES)
    mask = gpuseg.segment(image).mask
    assert type(mask) is type(image)
    assert dice(np.from_dlpack(mask), TRUTH) > 0.97


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"image": np.zeros((0, 5))}, "empty"),
        ({"image": np.zeros(9)}, "2 or 3 spatial dimensions"),
        ({"image": np.zeros((6,) * 4)}, "segment_many"),
        ({"image": np.zeros((3, 9, 9))}, "channel_axis=0"),
        ({"image": np.full((9, 9), np.nan)}, "no finite pixel"),
        ({"image": GREY.astype("c8")}, "complex"),
        ({"image": "cells.png"}, "read the file"),
        ({"image": [[1, 2], [3]]}, "rectangular"),
        ({"image": None}, "real numbers"),
        ({"channel_axis": 2}, "no such axis"),
        ({"channel_axis": "last"}, "channel_axis must"),
        ({"model": "otsu"}, "'bhattacharyya'"),
        ({"model": gpuseg.ChanVese}, r"ChanVese\(\)"),
        ({"model": 3}, "force"),
        ({"solver": "graph_cut"}, "'level_set'"),
        ({"backend": "opencl"}, "'numpy'"),
        ({"init": TRUTH[1:]}, "init has shape"),
        ({"init": TRUTH & False}, "init marks no pixel"),
        ({"init": TRUTH | True}, "init marks every pixel"),
        ({"init": VALUES}, "init must be a boolean mask"),
        ({"roi": TRUTH & False}, "roi is empty"),
        ({"roi": TRUTH, "box": (0, 0, 4, 4)}, "inside box and roi"),
        ({"box": (0, 0, 10)}, "box must be 4"),
        ({"box": (30, 30, 20, 40)}, "start < stop"),
        ({"box": (10, 10, 70, 60)}, "array order"),
        ({"seeds": TRUTH * 255}, "seeds holds the value 255"),
        ({"seeds": TRUTH, "box": (0, 0, 30, 30)}, "outside box"),
        ({"spacing": (1, 0)}, "spacing must be positive"),
        ({"spacing": 2}, "one for each spatial axis"),
        ({"smoothness": -1}, "smoothness"),
        ({"smoothness": np.nan}, "smoothness"),
        ({"max_iter": 0}, "max_iter"),
        ({"max_iter": 2.5}, "max_iter"),
        ({"foreground": "white"}, "'bright'"),
        ({"connected": True}, "needs init"),
        ({"callback": "print"}, "callback"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_before_any_iteration(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gpuseg.segment(**{"image": GREY, "callback": pytest.fail, **options})
