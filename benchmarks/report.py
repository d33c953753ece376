"""Compare the speed of gpuseg's backends with one another and with other libraries."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from gpuseg.backends import available_backends, backend_faults

from . import host, markdown, objects, races, regions, studies
from .methods import gpuseg_on, runnable

STUDIES = {
    "components": ("Many ambiguous components", studies.components),
    "objects": ("To counted objects", objects.race),
    "multitudes": ("A million objects", objects.growth),
    "regions": ("Many regions", regions.race),
    "batches": ("Batches", studies.batches),
    "overheads": ("First call and transfers", studies.overheads),
    "host": ("The host's share", host.study),
    "kernels": ("Kernels", studies.bandwidths),
}
PLOT = Path("images", "benchmarks.png")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("build"), help="the folder for report and plot")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="small images, only to see that it runs")
    mode.add_argument("--docs", action="store_true", help="write into docs/benchmarks.md instead")
    return parser.parse_args(arguments)


def draw(laps: Mapping[str, Sequence[races.Lap]], folder: Path) -> str:
    """Returns the Markdown that shows the plot."""
    if not find_spec("matplotlib"):
        return "Skipped the plot: matplotlib cannot be imported."
    from . import plot

    (folder / PLOT).parent.mkdir(exist_ok=True)
    plot.draw(laps, folder / PLOT)
    return f"![Time against image size]({PLOT.as_posix()})"


def main(arguments: Sequence[str] | None = None) -> None:
    options, backends = parse(arguments), available_backends()
    folder = markdown.DOCS if options.docs else options.output
    folder.mkdir(parents=True, exist_ok=True)
    sections, pages = {}, []

    def publish(name: str, title: str, text: str) -> None:
        sections[name] = text
        pages.append(f"## {title}\n\n{text}\n")
        print(pages[-1], flush=True)

    methods, skipped = runnable([*map(gpuseg_on, backends), *races.PEERS])
    faults = {name: fault for name, fault in backend_faults().items() if fault}
    for name, fault in faults.items():
        print(f"{name}: {fault}\n", file=sys.stderr)  # It may name local paths, so it stays out of the page.
    absent = [f"Skipped gpuseg {name}: it cannot run here." for name in faults]
    command = "python -m benchmarks.report" + " --quick" * options.quick + " --docs" * options.docs
    publish("provenance", "Setting", markdown.provenance(command, methods, [*absent, *skipped]))

    laps = {}
    for name, race in races.RACES.items():
        laps[name] = list(races.run(race, methods, options.quick))
        publish(name, race.title, races.tabulate(laps[name]))
    publish("plot", "Time against size", draw(laps, folder))
    for name, (title, study) in STUDIES.items():
        publish(name, title, study(backends, options.quick))

    page = folder / "benchmarks.md"
    if options.docs:
        markdown.fill(page, sections)
    else:
        page.write_text("\n".join(pages), encoding="utf-8")
    print(f"Wrote {page}")


if __name__ == "__main__":
    main()
