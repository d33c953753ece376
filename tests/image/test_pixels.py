"""Arithmetic on the pixels that count, which is written once for every backend."""

import itertools

import numpy as np
import pytest

from gpuseg.backends.formulas import squared_steps
from gpuseg.backends.protocol import Label
from gpuseg.image.pixels import Pixels

SHAPES = [(1, 1), (1, 9), (8, 1), (6, 7), (1, 5, 4), (4, 5, 3)]


def labelled(shape, ignored, rng):
    return (rng.random(shape) < ignored).astype("uint8") * Label.IGNORED


def ends_of_lines(mask, counted):
    for axis in (axis for axis, size in enumerate(mask.shape) if size > 1):
        lines = (np.moveaxis(each, axis, -1).reshape(-1, mask.shape[axis]) for each in (mask, counted))
        for sides, counts in zip(*lines, strict=True):
            yield from sides[counts][[0, -1]] if counts.any() else ()


@pytest.mark.parametrize("ignored", [0, 0.6])
def test_the_border_is_the_ends_of_each_line_that_count(backend, ignored):
    rng = np.random.default_rng(0)
    for shape in SHAPES * 4:
        labels, mask = labelled(shape, ignored, rng), rng.random(shape) < 0.5
        pixels = Pixels(backend, backend.asarray(labels), (1,) * len(shape), not labels.any())
        ends = list(ends_of_lines(mask, labels == 0))
        assert bool(pixels.holds_border(backend.asarray(mask))) == (2 * sum(ends) > len(ends))


def test_squared_steps_lie_between_neighbours_that_both_count(backend):
    rng = np.random.default_rng(0)
    for shape in SHAPES:
        labels, stack = labelled(shape, 0.2, rng), rng.random((2, *shape), np.float32)
        expected = np.zeros((len(shape), *shape))
        for axis, here in itertools.product(range(len(shape)), np.ndindex(shape)):
            there = tuple(at + (each == axis) for each, at in enumerate(here))
            if there[axis] < shape[axis] and not labels[here] and not labels[there]:
                expected[axis][here] = sum((channel[here] - channel[there]) ** 2 for channel in stack)
        steps = squared_steps(backend.xp, backend.asarray(stack), backend.asarray(labels))
        np.testing.assert_allclose(backend.to_host(steps), expected, atol=1e-6)
