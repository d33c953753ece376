"""A folder of images, true masks and hints, as cases. docs/accuracy.md gives the layout."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import gpuseg.io
from gpuseg.backends.protocol import HostArray

from .cases import Case

OBJECT, UNSCORED = 255, 128
MOST_SLACK = 0.35
"""Of a loose box's side, as a share of the given box's length."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.resolve().name
        self.files = {layer: _by_name(path / layer) for layer in ("images", "masks", "seeds", "roi")}
        boxes = path / "boxes.json"
        self.boxes = json.loads(boxes.read_text()) if boxes.exists() else {}
        if not self.files["images"]:
            raise ValueError(f"{path / 'images'} holds no image")
        for layer, entries in (self.files | {"boxes.json": self.boxes}).items():
            missing = self.files["images"].keys() - entries.keys()
            if missing and (entries or layer == "masks"):
                raise ValueError(f"{path / layer} has nothing for the image {min(missing)}")

    @property
    def hints(self) -> list[str]:
        offered = {"box": self.boxes, "loose box": self.boxes, "seeds": self.files["seeds"]}
        return [hint for hint, entries in offered.items() if entries] or ["none"]

    def cases(self, hint: str) -> Iterator[Case]:
        for name in self.files["images"]:
            marks = self.read("masks", name)
            roi = self.read("roi", name) > 0 if self.files["roi"] else None
            case = Case(self.read("images", name), marks == OBJECT, marks != UNSCORED, roi=roi)
            if hint == "seeds":
                case = replace(case, seeds=self.read("seeds", name))
            elif hint == "box":
                case = replace(case, box=tuple(self.boxes[name]))
            elif hint == "loose box":
                case = replace(case, box=loosen(self.boxes[name], marks.shape, zlib.crc32(name.encode())))
            yield case

    def read(self, layer: str, name: str) -> HostArray:
        return gpuseg.io.read(self.files[layer][name]).pixels


def loosen(box: list[int], shape: tuple[int, ...], seed: int) -> tuple[int, ...]:
    """Move each side out by a random amount, but not onto the border: grabCut needs some background."""
    starts, stops = np.reshape(box, (2, -1))
    slack = (MOST_SLACK * np.random.default_rng(seed).random((2, len(shape))) * (stops - starts)).astype(int)
    room = np.maximum([starts - 2, np.subtract(shape, 2) - stops], 0)
    before, after = np.minimum(slack, room)
    return tuple(np.concatenate([starts - before, stops + after]).tolist())


def _by_name(layer: Path) -> dict[str, Path]:
    return {path.name.partition(".")[0]: path for path in sorted(layer.glob("[!.]*"))}
