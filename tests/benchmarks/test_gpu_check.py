"""`make gpu-check` reports what happened, whatever that was."""

import sys

import numpy as np
import pytest

from benchmarks import gpu_check, samples
from benchmarks.gpu_check import Step
from benchmarks.methods import Method


def python(code):
    return [sys.executable, "-c", code]


def test_a_failure_or_a_hang_stops_no_other_step(tmp_path):
    planned = [
        Step("Crash", python("import os; raise OSError(os.getcwd() + '/kernels')"), 0.5),
        Step("Hang", python("import time; time.sleep(600)"), 0.001),
        Step("Absent", ["no-such-sanitizer"], 0.5),
        Step("Last", python("print('| a table |')"), 1, prints_markdown=True),
    ]
    assert not gpu_check.check(planned, tmp_path / "report.md", 200)
    text = (tmp_path / "report.md").read_text()
    for row in "Crash | failed", "Hang | out of time", "Absent | skipped", "Last | passed":
        assert row in text
    assert "OSError: ./kernels" in text
    assert text.endswith("## Last\n\n| a table |\n")
    assert gpu_check.check(planned[2:], tmp_path / "report.md", 200)


def test_a_backend_that_gives_other_masks_fails(monkeypatch):
    real = samples.gpuseg_on
    faulty = Method("faulty", lambda case: np.ones(case.truth.shape, bool), "numpy")
    monkeypatch.setattr(samples, "gpuseg_on", lambda name, **_: faulty if name == "cuda" else real(name))
    with pytest.raises(SystemExit, match="differ from NumPy's: coins, page"):
        samples.main(["--quick"])
