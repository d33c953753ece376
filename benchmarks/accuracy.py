"""Score gpuseg's default beside classical methods, on folders of images with true masks."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from gpuseg.backends import select_backend

from . import markdown, peers
from .cases import Case
from .folders import Folder
from .methods import Method, gpuseg_on, runnable

PEERS = [
    peers.CHAN_VESE,
    peers.MORPHOLOGICAL,
    peers.OTSU,
    peers.SAUVOLA,
    peers.RANDOM_WALKER,
    peers.GRABCUT,
    peers.ELLIPSE,
]


def scores(method: Method, cases: Sequence[Case]) -> list[float]:
    """Dice for each case, or none at all unless the method accepts every one."""
    if not all(map(method.accepts, cases)):
        return []
    return [method.score(case, method.prepare(case)()) for case in cases]


def row(folder: Folder, hint: str, methods: Sequence[Method]) -> list[str]:
    """Each method's mean Dice, with the best in bold, and the first method's worst."""
    cases = list(folder.cases(hint))
    each = [scores(method, cases) for method in methods]
    means = [f"{fmean(dice):.3f}" if dice else markdown.NOTHING for dice in each]
    best = f"{max(fmean(dice) for dice in each if dice):.3f}"
    cells = [f"**{mean}**" if mean == best else mean for mean in means]
    return [folder.name, hint, str(len(cases)), *cells, f"{min(each[0]):.2f}"]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="see docs/accuracy.md")
    parser.add_argument("--docs", action="store_true", help="also write into docs/accuracy.md")
    options = parser.parse_args(arguments)
    try:
        folders = [Folder(path) for path in options.folders]
    except ValueError as error:
        parser.error(str(error))

    methods, skipped = runnable([gpuseg_on(select_backend("auto").name), *PEERS])
    command = " ".join([parser.prog, *(folder.name for folder in folders)]) + " --docs" * options.docs
    setting = markdown.provenance(command, methods, skipped)
    header = ["Set", "Hint", "Images", *(method.name for method in methods), "gpuseg's worst"]
    lines = [setting, "", markdown.table(header, [])]
    print(*lines, sep="\n", flush=True)
    for folder in folders:
        for hint in folder.hints:
            lines.append(markdown.line(row(folder, hint, methods)))
            print(lines[-1], flush=True)
    if options.docs:
        markdown.fill(markdown.DOCS / "accuracy.md", {"accuracy": "\n".join(lines)})


if __name__ == "__main__":
    main()
