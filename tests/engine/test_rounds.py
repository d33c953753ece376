"""Rounds that a GPU queues ahead give what one round at a time gives."""

from dataclasses import dataclass

import numpy as np
import pytest

import gpuseg
from gpuseg.backends import numpy as reference
from gpuseg.engine.descent import Descent

SHAPE = 22, 38


@dataclass(frozen=True)
class Guessing(gpuseg.Convex):
    likely: int = 1

    def plan(self, task):
        return [stage._replace(likely_rounds=self.likely) for stage in super().plan(task)]


@pytest.fixture
def downloads(emulated_backend, monkeypatch):
    """Those of each descent."""
    counts, run, traffic = [], Descent.run, emulated_backend.traffic

    def counting(*arguments):
        before, found = traffic.downloads, run(*arguments)
        counts.append(traffic.downloads - before)
        return found

    monkeypatch.setattr(Descent, "run", counting)
    return counts


@pytest.mark.parametrize(
    ("likely", "options", "are_enough"),
    [(1, {}, False), (6, {"connected": True}, True), (2, {"smoothness": 300}, False)],
    ids=["too few", "too many", "lost object"],
)
def test_guess_changes_no_result(emulated_backend, downloads, likely, options, are_enough):
    image, truth = gpuseg.datasets.noisy_object(SHAPE, noise=0.3)
    model = gpuseg.Bhattacharyya(bins=8)
    options = options | {"init": np.roll(truth, 3, 0), "solver": Guessing(steps=10, likely=likely)}
    ahead = gpuseg.segment(image, model, backend=emulated_backend, **options)
    waits = downloads.copy()
    watched = gpuseg.segment(image, model, backend=emulated_backend, callback=lambda _: None, **options)

    np.testing.assert_array_equal(ahead.mask, watched.mask)
    assert (ahead.history, ahead.reason) == (watched.history, watched.reason)
    assert sum(downloads) - sum(waits) == watched.n_iter
    assert (waits == [1]) == are_enough


def test_a_cpu_takes_no_round_too_many(monkeypatch):
    taken, tally = [], reference.tally
    monkeypatch.setattr(reference, "tally", lambda *given: taken.append(1) or tally(*given))
    image, _ = gpuseg.datasets.noisy_object(SHAPE)
    assert gpuseg.segment(image, "bhattacharyya", backend="numpy").n_iter == len(taken)
