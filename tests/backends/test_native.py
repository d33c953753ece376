"""The native backend on inputs large enough for several threads, and what it refuses."""

import shutil
import sys

import numpy as np
import pytest

import gpuseg
from gpuseg.backends import available_backends, native
from gpuseg.backends import numpy as reference
from gpuseg.backends.compiled.sources import kernel_folder, shipped_modules
from gpuseg.backends.protocol import Faces, Label, Stepping
from tests.backends.cases import CASES, Scene, assert_matches_reference, on_host, relax_twice

LARGE_SHAPES = [(301, 467), (29, 67, 75)]

pytestmark = pytest.mark.usefixtures("native_backend")


@pytest.fixture
def instruction_sets():
    return sys.modules["gpuseg.backends.native._kernels"].instruction_sets


def test_it_comes_between_cuda_and_numpy():
    assert available_backends()[-2:] == ("native", "numpy")


def test_every_kernel_in_the_source_is_bound(instruction_sets):
    declared = {name for module in shipped_modules("cpu") for name in module.instantiations}
    assert all(kernels.keys() == declared for kernels in instruction_sets.values())


@pytest.mark.parametrize("case", CASES)
def test_several_blocks_match_reference(native_backend, case, monkeypatch):
    monkeypatch.setattr(native.launcher, "WORK_IN_A_BLOCK", 64)
    for shape in (45, 131), (9, 13, 71):
        assert_matches_reference(native_backend, case, shape)


@pytest.mark.parametrize("case", CASES)
def test_number_of_threads_changes_no_bit(native_backend, case, monkeypatch):
    for shape in LARGE_SHAPES:
        results = []
        for threads in "1", "5":
            monkeypatch.setenv("OMP_NUM_THREADS", threads)
            results.append(on_host(native_backend, case, Scene(shape)))
        np.testing.assert_equal(*results)


def test_instruction_set_changes_no_bit(instruction_sets):
    if len(instruction_sets) == 1:
        pytest.skip("this processor has one instruction set")
    best, *others = map(native.load, instruction_sets)
    for case in CASES:
        for shape in (45, 131), (9, 13, 71):
            expected = on_host(best, case, Scene(shape))
            for other in others:
                np.testing.assert_equal(on_host(other, case, Scene(shape)), expected, err_msg=case)


@pytest.mark.parametrize("shape", [(290, 403), (37, 45, 67)], ids=["2D", "3D"])
@pytest.mark.parametrize("free_share", [0, 0.002, 0.1])
def test_scattered_free_pixels_relax_as_in_the_reference(native_backend, shape, free_share, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    scene = Scene(shape)
    labels = np.where(
        scene.speckle(free_share), np.uint8(Label.FREE), np.maximum(scene.labels, np.uint8(1) + scene.mask)
    )
    actual, expected = (
        np.vstack([u[None], dual])
        for backend in (native_backend, reference)
        for _, u, dual in [
            relax_twice(backend, scene.mask, scene.force, Faces(scene.spacing), labels, Stepping(43, 1.4))
        ]
    )
    np.testing.assert_allclose(actual, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda on, s: on.sign_step(s.force[:2], s.mask, s.labels), ValueError, "expected 80 bytes, not 40"),
        (lambda on, s: on.sign_step(s.force.astype(float), s.mask, s.labels), TypeError, "expected float32"),
        (lambda on, s: on.sign_step(s.force[::-1], s.mask, s.labels), TypeError, "C-contiguous"),
        (lambda on, s: on.expand(s.mask, s.labels, (1, 0)), TypeError, "positive"),
        (lambda on, s: on.gather(s.force[None], s.labels, np.array([20])), IndexError, "within the 20"),
        (lambda on, s: on.box_filter(s.force[None], (1, -1), 1), ValueError, "radii"),
        (lambda on, s: on.quantise(misaligned(s.force), 0, 2, 2), TypeError, "aligned"),
        (lambda on, s: on.ignore_non_finite(s.force[None], read_only(s.labels)), ValueError, "read-only"),
    ],
)
def test_argument_that_would_corrupt_memory_is_refused(native_backend, call, error, message):
    with pytest.raises(error, match=message):
        call(native_backend, Scene((4, 5)))


def test_failure_in_any_thread_reaches_the_caller(native_backend, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    values, labels = np.full(1 << 20, -1, np.float32), np.zeros(1 << 20, np.uint8)
    with pytest.raises(ValueError, match="sign_step, argument 0"):
        native_backend.sign_step(values[1:], None, labels)
    assert native_backend.sign_step(values, None, labels).all()


def test_misaligned_image_and_true_of_255_are_taken(native_backend):
    image, truth = gpuseg.datasets.noisy_object((64, 96))
    expected = gpuseg.segment(image, init=truth, backend=native_backend).mask
    init = (truth * np.uint8(255)).view(bool)
    np.testing.assert_array_equal(
        gpuseg.segment(misaligned(image), init=init, backend=native_backend).mask, expected
    )


def test_missing_extension_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpuseg.backends.native._kernels", None)
    with pytest.raises(RuntimeError, match=r"was not built.*pip install"):
        native.load()


def test_extension_is_refused_once_a_header_changes(tmp_path, monkeypatch):
    kernels = shutil.copytree(kernel_folder(), tmp_path / "kernels")
    monkeypatch.setattr(native, "kernel_folder", lambda: kernels)
    assert native.load().name == "native"
    with (kernels / "labels.cuh").open("a") as header:
        header.write("\n")
    with pytest.raises(RuntimeError, match=r"kernels have changed.*pip install"):
        native.load()


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def read_only(array):
    return np.broadcast_to(array, array.shape)
