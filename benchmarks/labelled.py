"""Score `objects()` and `partition` beside classical methods, on folders of images with true labels."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage

import gpuseg
from gpuseg.backends.protocol import HostArray

from . import markdown
from .folders import Folder
from .objects import f1, otsu_and_watershed
from .regions import mean_dice, multi_otsu

DABS, DAB_RADIUS = 8, 4
KINDS = {
    "objects": "each object has a number, and 0 is the background",
    "clips": "the same, with time first; each frame is scored alone",
    "phases": "regions are numbered from 0, from dark to bright",
    "tissues": "regions are numbered from 1, and 0 is outside",
}


def pairs(folder: Folder, kind: str) -> Iterator[tuple[HostArray, HostArray]]:
    for name in folder.files["images"]:
        image, truth = folder.read("images", name), folder.read("masks", name).astype(int)
        yield from (
            zip(image, truth, strict=True) if kind == "clips" else [(image, truth + (kind == "phases"))]
        )


def dabs(truth: HostArray) -> HostArray:
    rng, seeds = np.random.default_rng(0), np.zeros(truth.shape, np.uint8)
    for number in range(1, truth.max() + 1):
        elsewhere, own = np.ones(truth.shape, bool), truth == number
        elsewhere.flat[rng.choice(np.flatnonzero(ndimage.minimum_filter(own, 3)), DABS)] = False
        seeds[own & (ndimage.distance_transform_edt(elsewhere) < DAB_RADIUS)] = number
    return seeds


def scores(image: HostArray, truth: HostArray, kind: str) -> dict[str, tuple[float, float]]:
    """For each task, gpuseg's and the peer's."""
    if kind in ("objects", "clips"):
        grey = image.reshape(*truth.shape, -1).mean(-1)
        peer = max(f1(otsu_and_watershed(side), truth) for side in (grey, -grey))
        return {"objects, F1": (f1(gpuseg.segment(image).objects().labels, truth), peer)}
    count, roi = int(truth.max()), truth > 0
    peer = mean_dice(multi_otsu(image.astype(float), count, roi), truth)
    hints = {"given the count": {"regions": count}, "from dabs": {"seeds": dabs(truth)}}
    return {
        f"regions {name}, Dice": (mean_dice(gpuseg.partition(image, roi=roi, **hint).labels, truth), peer)
        for name, hint in hints.items()
    }


def rows(folder: Folder, kind: str) -> Iterator[list[str]]:
    each = [scores(*pair, kind) for pair in pairs(folder, kind)]
    for task in each[0]:
        ours, peers = np.transpose([found[task] for found in each])
        yield [
            folder.name,
            task,
            str(len(each)),
            f"{ours.mean():.3f}",
            f"{peers.mean():.3f}",
            f"{ours.min():.2f}",
        ]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.labelled", description=__doc__)
    for kind, meaning in KINDS.items():
        parser.add_argument(f"--{kind}", nargs="+", type=Path, default=[], metavar="FOLDER", help=meaning)
    parser.add_argument("--docs", action="store_true", help="also write into docs/accuracy.md")
    options = vars(parser.parse_args(arguments))
    folders = [(Folder(path), kind) for kind in KINDS for path in options[kind]]
    named = (f"--{kind} {' '.join(path.name for path in options[kind])}" for kind in KINDS if options[kind])
    header = ["Set", "Task", "Images", "gpuseg", "Otsu's thresholds", "gpuseg's worst"]
    text = "\n\n".join(
        [
            markdown.provenance(" ".join([parser.prog, *named]) + " --docs" * options["docs"], [], []),
            markdown.table(header, (row for folder in folders for row in rows(*folder))),
        ]
    )
    print(text)
    if options["docs"]:
        markdown.fill(markdown.DOCS / "accuracy.md", {"labelled": text})


if __name__ == "__main__":
    main()
