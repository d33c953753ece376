"""The ``--quick`` option, a stopwatch that waits for the device, and Dice beside the times."""

from collections.abc import Callable
from typing import Any

import pytest

import gpuseg
from benchmarks.devices import device_of
from benchmarks.markdown import duration
from benchmarks.timing import finish

ROUNDS = 5


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--quick", action="store_true", help="run each benchmark once, at a small size")


@pytest.fixture(scope="session")
def quick(request: pytest.FixtureRequest) -> bool:
    return request.config.getoption("--quick")


@pytest.fixture(scope="session", params=gpuseg.available_backends())
def backend(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def timed(benchmark: Any, backend: str, quick: bool) -> Callable[..., Any]:
    """Benchmarks a call within a group of its like, and returns its value."""

    def run(call: Callable[[], Any], group: str) -> Any:
        benchmark.group = group
        rounds = {"rounds": 1} if quick else {"rounds": ROUNDS, "warmup_rounds": 1}
        return benchmark.pedantic(finish, (call, device_of(backend)), **rounds)

    return run


@pytest.fixture
def record_dice(benchmark: Any, record_property: Callable[..., None]) -> Callable[[float], None]:
    def record(dice: float) -> None:
        benchmark.extra_info["dice"] = dice
        if benchmark.stats:
            record_property("summary", f"{duration(benchmark.stats['min']):>9}  Dice {dice:.3f}")

    return record


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """pytest-benchmark's tables have no room for a column of our own."""
    lines = [
        f"{summary}  {report.head_line}"
        for report in terminalreporter.getreports("passed")
        if (summary := dict(report.user_properties).get("summary"))
    ]
    if lines:
        terminalreporter.section("time and Dice")
        terminalreporter.write_line("\n".join(lines))
