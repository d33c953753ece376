"""Launched on a leading axis of images, each kernel gives each image the bits of a single launch."""

import numpy as np
import pytest

from tests.backends.cases import CASES, Scene, run


def launches_of(backend, case, scene):
    """Each launch's name and threads, with its arguments on the host before and after."""
    launch, launches = backend.launch, []

    def on_host(arguments):
        return [
            OnDevice(value.get()) if isinstance(value, backend.xp.ndarray) else value for value in arguments
        ]

    def record(_, name, *arguments, threads):
        before = on_host(arguments)
        plain(launch, name, *arguments, threads=threads)
        launches.append((name, threads, before, on_host(arguments)))

    plain = type(launch).__call__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(launch), "__call__", record)
        run(backend, case, scene)
    return launches


class OnDevice:
    def __init__(self, values):
        self.values = values


def stacked(first, second):
    return np.stack([first.values, second.values])


# The sizes are odd, so that the second image is not aligned.
@pytest.mark.parametrize("shape", [(9, 31), (3, 5, 7)], ids=["2D", "3D"])
def test_two_images_in_one_launch(emulated_backend, shape):
    for case in CASES:
        apart = (launches_of(emulated_backend, case, Scene(shape, seed)) for seed in range(2))
        for (name, threads, before, after), (_, _, other, other_after) in zip(*apart, strict=True):
            arrays = [at for at, value in enumerate(before) if isinstance(value, OnDevice)]
            for at in arrays:
                before[at] = emulated_backend.xp.asarray(stacked(before[at], other[at]))
            emulated_backend.launch(name, *before, threads=threads, batch=2)
            for at in arrays:
                expected = stacked(after[at], other_after[at])
                np.testing.assert_array_equal(before[at].get(), expected, f"{case}: {name}, argument {at}")
