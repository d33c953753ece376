"""Every operation of the native and the CUDA backend, against the NumPy reference."""

import inspect

import numpy as np
import pytest

from gpuseg.backends import numpy as reference
from gpuseg.backends.numpy.solvers import confine
from gpuseg.backends.protocol import Backend, Faces, Stepping
from tests.backends.cases import CASES, Scene, assert_matches_reference, operation_of, u_and_dual

SHAPES = [
    (1, 1),
    (1, 257),
    (33, 1),
    (31, 33),
    (17, 257),
    (1, 1, 1),
    (1, 31, 33),
    (33, 1, 9),
    (5, 31, 1),
    (7, 9, 33),
]


def test_every_operation_has_a_case():
    operations = {name for name, _ in inspect.getmembers(Backend, inspect.isfunction) if name[0] != "_"}
    assert operations - set(map(operation_of, CASES)) == {"device_of", "asarray", "to_host"}


@pytest.mark.parametrize("case", CASES)
def test_matches_reference(compiled_backend, case):
    for shape in SHAPES:
        assert_matches_reference(compiled_backend, case, shape)


def test_geodesic_sweeps_over_planes_too_large_for_a_block(compiled_backend):
    assert_matches_reference(compiled_backend, "geodesic_sweeps", (4, 33, 35))
    assert_matches_reference(compiled_backend, "geodesic_sweeps", (3, 1030))


@pytest.mark.parametrize("case", ["primal_dual-confined", "primal_dual", "primal_dual-band"])
@pytest.mark.parametrize("shape", [(61, 121), (27, 26, 29)], ids=["2D", "3D"])
def test_patches_join_along_every_axis(compiled_backend, case, shape):
    assert_matches_reference(compiled_backend, case, shape)


@pytest.mark.parametrize("length", [2048, 6143, 6144])
def test_box_filter_on_lines_that_fill_shared_memory_or_exceed_it(compiled_backend, length):
    for shape in (4, length), (length, 4):
        assert_matches_reference(compiled_backend, "box_filter-wide", shape)
    assert_matches_reference(compiled_backend, "box_filter-narrow", (1, length))


@pytest.mark.parametrize("shape", [(9, 30), (5, 6, 17)], ids=["2D", "3D"])
def test_pixels_leave_the_band_and_come_back(compiled_backend, shape):
    def relaxed_by(backend):
        scene = Scene(shape)
        mask, relaxed, force = backend.asarray(scene.mask), None, backend.asarray(scene.force)
        for labels in map(backend.asarray, (scene.labels, scene.band(), scene.labels)):
            mask, relaxed = backend.primal_dual(
                mask, relaxed, force, Faces(scene.spacing), labels, Stepping(2, 1.4)
            )
        return backend.to_host(u_and_dual(backend, mask, relaxed)[0])

    np.testing.assert_allclose(relaxed_by(compiled_backend), relaxed_by(reference), atol=1e-5)


@pytest.mark.parametrize("shape", [(30, 40), (9, 10, 11)], ids=["2D", "3D"])
def test_binding_firm_pixels_changes_nothing(shape):
    scene, free = Scene(shape), np.zeros(shape, np.uint8)
    mask, force, faces = scene.speckle(0.5), 6 * scene.force, Faces(scene.spacing)
    assert 0.03 < (confine(mask, force, free, Stepping(1, 1, 0), faces.grip) != free).mean() < 0.5
    plain, bound = (
        reference.primal_dual(mask, None, force, faces, free, Stepping(30, 1.4, strong))[1][0]
        for strong in (None, 0)
    )
    np.testing.assert_allclose(bound, plain, atol=1e-5)
