"""The simulated user of `benchmarks.clicks`."""

from benchmarks import clicks
from benchmarks.cases import Case
from tests.editing.scenes import LEFT, RIGHT, photographed


def test_the_first_click_finds_the_false_object():
    before, after, *_ = clicks.scores(Case(photographed(LEFT | RIGHT), LEFT))
    assert abs(before - 2 / 3) < 0.02
    assert after > 0.97


def test_a_quick_run_prints_a_time(capsys):
    clicks.main(["--quick"])
    assert "| 256² |" in capsys.readouterr().out
