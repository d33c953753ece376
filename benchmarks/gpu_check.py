"""Prove the CUDA backend on a card, in under ten minutes, and write one Markdown report."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from datetime import date
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .markdown import table

ROOT = Path(__file__).parents[1]
MOST_SECONDS = 570
WORKERS = min(os.cpu_count() or 1, 12)
LOG_LINES = 40
OPERATIONS = "tests/backends/test_operations.py"
BEHAVIOUR = [
    f"tests/{folder}" for folder in ("editing", "image", "models", "regions", "results", "search", "series")
]
"""Where there is a card, the tests that name no backend take it."""


class Step(NamedTuple):
    """A process of its own, since a fault on the device spoils every later call in its process."""

    title: str
    command: list[str]
    share: float
    """Of the time that is left, so that a step that hangs leaves some for the others."""
    prints_markdown: bool = False


class Outcome(NamedTuple):
    verdict: str
    seconds: float
    text: str


def steps(emulated: bool) -> Iterator[Step]:
    python = [sys.executable, "-m", *["tests.emulator.run"] * emulated]
    quick = ["--quick"] * emulated
    pytest = [*python, "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    tests = [*pytest, "-m", "gpu"]
    yield Step("Device", [*python, "benchmarks.devices"], 0.1, prints_markdown=True)
    yield Step("Real images", [*python, "benchmarks.samples", *quick], 0.2, prints_markdown=True)
    # Their time goes to compiling. pytest-benchmark would warn of xdist, and warnings are errors.
    side_by_side = ["-n", str(WORKERS), "-p", "no:benchmark"] if find_spec("xdist") else []
    yield Step("Tests", [*tests, *([OPERATIONS, "-k", "quantise"] if emulated else side_by_side)], 0.4)
    if not emulated:
        unnamed = ["-m", "not gpu", "-k", "not (emulated or native or numpy)"]
        yield Step("Tests of the default backend", [*pytest, *unnamed, *BEHAVIOUR, *side_by_side], 0.3)
    for tool in () if emulated else ("memcheck", "racecheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
        yield Step(f"compute-sanitizer {tool}", [*sanitizer, *tests, OPERATIONS], 0.25)
    yield Step("Benchmarks", [*python, "benchmarks.gpu_times", *quick], 1, prints_markdown=True)


def run(step: Step, limit: float) -> Outcome:
    if shutil.which(step.command[0]) is None:
        return Outcome("skipped", 0, f"{step.command[0]} is not installed.")
    start, pipe = time.monotonic(), subprocess.PIPE
    with subprocess.Popen(
        step.command, cwd=ROOT, stdout=pipe, stderr=pipe, text=True, errors="replace", start_new_session=True
    ) as process:
        try:
            printed, errors = process.communicate(timeout=limit)
            verdict = "failed" if process.returncode else "passed"
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # Its children hold the pipes too.
            (printed, errors), verdict = process.communicate(), "out of time"
    parts = [printed.strip() if step.prints_markdown else _as_log(printed)]
    if verdict != "passed" and errors.strip():
        parts.append(_as_log(errors))
    return Outcome(verdict, time.monotonic() - start, _without_local_paths("\n\n".join(parts).strip()))


def _as_log(text: str) -> str:
    return "\n".join(["````text", *text.strip().splitlines()[-LOG_LINES:], "````"])


def _without_local_paths(text: str) -> str:
    names = {sys.prefix: "<python>", sys.base_prefix: "<python>", str(ROOT): ".", str(Path.home()): "~"}
    for path in sorted(names, key=len, reverse=True):
        text = text.replace(f"{path}/", f"{names[path]}/")
    return text


def page(outcomes: dict[str, Outcome]) -> str:
    rows = [[title, outcome.verdict, f"{outcome.seconds:.0f} s"] for title, outcome in outcomes.items()]
    sections = [f"## {title}\n\n{outcome.text}" for title, outcome in outcomes.items()]
    head = f"# GPU check\n\nWritten by `make gpu-check` on {date.today()}."
    return "\n\n".join([head, table(["Step", "Outcome", "Time"], rows), *sections]) + "\n"


def check(planned: Sequence[Step], report: Path, seconds: float) -> bool:
    """Whether all went well. The report is written after each step, so that a cut-off run leaves one."""
    deadline, outcomes = time.monotonic() + seconds, {}
    report.parent.mkdir(parents=True, exist_ok=True)
    for step in planned:
        outcomes[step.title] = outcome = run(step, step.share * (deadline - time.monotonic()))
        print(f"{step.title}: {outcome.verdict}", flush=True)
        report.write_text(page(outcomes), encoding="utf-8")
    print(f"Wrote {report}")
    return all(outcome.verdict in ("passed", "skipped") for outcome in outcomes.values())


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu_check", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("build", "gpu-check.md"), help="the report")
    parser.add_argument("--emulated", action="store_true", help="at a small size on the emulator, as CI does")
    parser.add_argument("--seconds", type=float, default=MOST_SECONDS, help="the limit for all steps")
    options = parser.parse_args(arguments)
    sys.exit(0 if check(list(steps(options.emulated)), options.output, options.seconds) else 1)


if __name__ == "__main__":
    main()
