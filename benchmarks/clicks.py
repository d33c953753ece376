"""Score `Editor` under a simulated user who clicks on the largest mistake, and time a click."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

import gpuseg
from gpuseg.backends import select_backend

from . import markdown
from .cases import Case
from .devices import device_of
from .folders import Folder
from .methods import gpuseg_on
from .timing import measure

CLICKS, BRUSH_RADIUS = 5, 4
SHAPES = [(256, 256), (2048, 2048), (64, 64, 64), (256, 256, 256)]


def click(editor: gpuseg.Editor, case: Case) -> None:
    """With a brush that stays within the mistake."""
    mask, inner = editor.result.mask, (slice(1, -1),) * case.truth.ndim
    scored = case.scored if case.roi is None else case.scored & case.roi
    missed, false = (
        ndimage.distance_transform_edt(np.pad(wrong & scored, 1))[inner]
        for wrong in (case.truth & ~mask, mask & ~case.truth)
    )
    edit, depths = (editor.add, missed) if missed.max() >= false.max() else (editor.remove, false)
    centre = np.unravel_index(depths.argmax(), depths.shape)
    squares = sum(
        (axis - at) ** 2 for axis, at in zip(np.indices(mask.shape, sparse=True), centre, strict=True)
    )
    edit(squares < min(depths.max(), BRUSH_RADIUS) ** 2)


def scores(case: Case) -> list[float]:
    """Dice before the first click, and after each."""
    editor = gpuseg.Editor(case.image, box=case.box, roi=case.roi)
    found = [case.dice(editor.result.mask)]
    for _ in range(CLICKS):
        click(editor, case)
        found.append(case.dice(editor.result.mask))
    return found


def accuracy_row(folder: Folder) -> list[str]:
    hint = "loose box" if folder.boxes else "none"
    runs = np.array([scores(case) for case in folder.cases(hint)])
    means = [f"{runs[:, clicks].mean():.3f}" for clicks in (0, 1, 3, CLICKS)]
    return [folder.name, hint, str(len(runs)), *means, f"{np.diff(runs).min():+.3f}"]


def speed_row(shape: tuple[int, ...], backend: str, quick: bool) -> list[str]:
    """One of a lattice of balls, 20 pixels wide, is removed and added."""
    balls = sum((axis % 32 - 16) ** 2 for axis in np.indices(shape, sparse=True)) < 100
    editor = gpuseg.Editor(balls + 0.2 * np.random.default_rng(0).standard_normal(shape, np.float32))

    def tried(edit_name: str) -> None:
        getattr(editor, edit_name)((48,) * len(shape))
        editor.undo()

    removing = measure(partial(tried, "remove"), device_of(backend), quick).seconds
    editor.redo()
    adding = measure(partial(tried, "add"), device_of(backend), quick).seconds
    return [markdown.size(shape), markdown.duration(removing), markdown.duration(adding)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.clicks", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help="see docs/accuracy.md")
    parser.add_argument("--quick", action="store_true", help="time only the smallest image, once")
    parser.add_argument("--docs", action="store_true", help="also write into docs/editing.md")
    options = parser.parse_args(arguments)
    try:
        folders = [Folder(path) for path in options.folders]
    except ValueError as error:
        parser.error(str(error))

    backend = select_backend("auto").name
    command = " ".join([parser.prog, *(folder.name for folder in folders)]) + " --docs" * options.docs
    header = ["Set", "Hint", "Images", "No click", "1 click", "3 clicks", f"{CLICKS} clicks", "Worst click"]
    speeds = (speed_row(shape, backend, options.quick) for shape in SHAPES[: 1 if options.quick else None])
    sections = [
        markdown.provenance(command, [gpuseg_on(backend)], []),
        markdown.table(header, map(accuracy_row, folders)),
        markdown.table(["Image", "Removing one object", "Adding it"], speeds),
    ]
    print(*sections, sep="\n\n")
    if options.docs:
        markdown.fill(markdown.DOCS / "editing.md", {"clicks": "\n\n".join(sections)})


if __name__ == "__main__":
    main()
