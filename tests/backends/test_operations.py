"""Every operation of the native and the CUDA backend, against the NumPy reference."""

import inspect

import pytest

from gpuseg.backends.protocol import Backend
from tests.backends.cases import CASES, assert_matches_reference, operation_of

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
