"""Each kind of array reaches a backend unharmed, and its like comes back."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gpuseg
from gpuseg import ops
from gpuseg.image.arrays import copy_of, upload
from tests.support import dice

VALUES, TRUTH = gpuseg.datasets.noisy_object((40, 48), noise=0.2)
COLOUR = np.random.default_rng(0).integers(256, size=(5, 6, 3), dtype=np.uint8)

LAYOUTS = {
    "channels last": COLOUR.transpose(2, 0, 1),
    "cropped": COLOUR.transpose(2, 0, 1)[:, 1:4, 2:],
    "reversed": COLOUR[::-1, :, ::-1].transpose(2, 0, 1),
    "Fortran order": np.asfortranarray(COLOUR),
    "broadcast": np.broadcast_to(COLOUR[0], COLOUR.shape),
    "big-endian": COLOUR.astype(">u2").transpose(1, 2, 0),
    "long double": COLOUR.astype(np.longdouble).T,
    "empty": COLOUR[:0],
}

TAKES_A_MASK = {
    "signed_distance": lambda mask, backend: ops.signed_distance(mask, backend=backend),
    "image": lambda mask, backend: gpuseg.segment(mask, backend=backend).mask,
    "init": lambda mask, backend: gpuseg.segment(VALUES, init=mask, backend=backend).mask,
    "roi": lambda mask, backend: gpuseg.segment(VALUES, roi=mask, backend=backend).mask,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_arrives_contiguous(backend, layout):
    arrived = upload(LAYOUTS[layout], backend, np.float32)
    assert arrived.flags.c_contiguous
    np.testing.assert_array_equal(backend.to_host(arrived), LAYOUTS[layout].astype(np.float32), strict=True)


def test_a_picture_travels_as_it_lies_in_memory(emulated_backend, monkeypatch):
    picture, sent = np.dstack([TRUTH * np.uint8(200)] * 3), []
    transfers = emulated_backend.launch.transfers
    send = transfers.upload
    monkeypatch.setattr(transfers, "upload", lambda host: sent.append(host) or send(host))
    gpuseg.segment(picture, backend=emulated_backend)
    assert np.shares_memory(sent[0], picture)
    assert sent[0].nbytes == picture.nbytes


@pytest.mark.parametrize("use", TAKES_A_MASK)
@pytest.mark.parametrize("place", ["host", "device"])
def test_a_true_byte_may_be_255(compiled_backend, use, place):
    mask, xp = np.asarray(Image.fromarray(TRUTH)), compiled_backend.xp
    assert mask.view(np.uint8).max() == 255
    found = TAKES_A_MASK[use](xp.asarray(mask) if place == "device" else mask, compiled_backend)
    expected = TAKES_A_MASK[use](TRUTH, compiled_backend)
    np.testing.assert_array_equal(compiled_backend.to_host(found), expected)


def test_a_cpu_tensor_comes_back_from_any_backend(backend):
    torch = pytest.importorskip("torch")
    result = gpuseg.segment(torch.tensor(VALUES), roi=torch.ones(TRUTH.shape, dtype=bool), backend=backend)
    stacked = gpuseg.segment_many(torch.tensor(np.stack([VALUES] * 2)), backend=backend).mask
    assert [array.device.type for array in (result.mask, result.phi, stacked)] == ["cpu"] * 3
    assert dice(result.mask.numpy(), TRUTH) > 0.97
    assert (stacked == result.mask).all()


@pytest.mark.gpu
def test_a_tensor_stays_valid_on_a_side_stream(gpu_backend):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("torch sees no GPU")
    with torch.cuda.stream(torch.cuda.Stream()):
        step = ops.heaviside(torch.full((512, 512), 9.0, device="cuda"), backend=gpu_backend)
        busy = torch.ones((8192, 8192), device="cuda")
        for _ in range(200):
            busy.sin_()
        least = step.min()  # It is read long after CuPy could have reused the memory.
        del step
        zeros = [gpu_backend.xp.zeros((512, 512), np.float32) for _ in range(8)]
        assert least.item() > 0.9
    assert not any(array.any() for array in zeros)


JAX_PROGRAM = """
import sys
import jax, jax.numpy as jnp, numpy as np
import gpuseg
from tests.emulator import EmulatedBackend, missing_requirement
from tests.support import dice

values, truth = gpuseg.datasets.noisy_object((40, 48), noise=0.2)
backends = [*gpuseg.available_backends()]
if sys.argv[1] == "cpu" and not missing_requirement():
    backends.append(EmulatedBackend())
for backend in backends:
    for dtype in "float32", "bfloat16", "int16":
        image = jnp.asarray(100 * values).astype(dtype)
        result = gpuseg.segment(image, roi=jnp.ones(truth.shape, bool), backend=backend)
        stacked = gpuseg.segment_many(jnp.stack([image] * 2), backend=backend).mask
        for array in result.mask, result.phi, stacked:
            assert isinstance(array, jax.Array) and array.device == image.device
        assert dice(np.asarray(result.mask), truth) > 0.97
        assert (stacked == result.mask).all()
"""


@pytest.mark.skipif(not find_spec("jax"), reason="needs JAX")
@pytest.mark.parametrize("platform", ["cpu", pytest.param("", id="gpu", marks=pytest.mark.gpu)])
def test_a_jax_array_in_gives_one_out(platform):
    """In a process of its own, since JAX objects to any later fork."""
    environment = os.environ | {"JAX_PLATFORMS": platform, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    command = [sys.executable, "-c", JAX_PROGRAM, platform]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, check=True)


@pytest.mark.parametrize(
    "view",
    [np.s_[:], np.s_[:1], np.s_[:, ::-1, 5:], np.s_[::2]],
    ids=["whole", "one plane", "reversed", "strided"],
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_threads_copy_a_large_array_whole(monkeypatch, view, order):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    array = np.arange(3 * 1201 * 1500.0).reshape(3, 1201, 1500, order=order)[view]
    copy = copy_of(array)
    assert np.array_equal(copy, array)
    assert not np.may_share_memory(copy, array)
