"""Figures as Markdown, and their place in the docs."""

import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from importlib import import_module
from pathlib import Path

from .devices import HOST
from .methods import Method

DOCS = Path(__file__).parents[1] / "docs"
NOTHING = "-"


def line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(line, [header, ["---"] * len(header), *rows]))


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def size(shape: Sequence[int]) -> str:
    """Of a square or a cube."""
    return f"{shape[0]}{'²' if len(shape) == 2 else '³'}"


def provenance(command: str, methods: Sequence[Method], remarks: Sequence[str]) -> str:
    """The command, the date, the hardware, and the versions of all that took part."""
    devices = dict.fromkeys([HOST, *(method.device for method in methods)])
    packages = dict.fromkeys(["numpy", *(method.module.partition(".")[0] for method in methods)])
    versions = [f"{name} {import_module(name).__version__}" for name in packages if name != "gpuseg"]
    hardware = " and ".join(device.describe() for device in devices)
    software = ", ".join([f"Python {platform.python_version()}", *versions])
    return "\n".join([f"Measured by `{command}` on {date.today()}, on {hardware} ({software}).", *remarks])


def fill(page: Path, sections: Mapping[str, str]) -> None:
    """Replace what stands between ``<!-- begin NAME -->`` and ``<!-- end NAME -->``."""
    text = page.read_text(encoding="utf-8")
    for name, section in sections.items():
        found = re.search(f"<!-- begin {name} -->(.*)<!-- end {name} -->", text, re.DOTALL)
        if not found:
            raise ValueError(f"{page} has no markers for {name!r}")
        text = f"{text[: found.start(1)]}\n\n{section}\n\n{text[found.end(1) :]}"
    page.write_text(text, encoding="utf-8")
