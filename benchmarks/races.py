"""gpuseg's backends and their peers on the same images, from small to large."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import peers, scenes
from .markdown import NOTHING, duration, size, table
from .methods import Method
from .scenes import Scene, Shape
from .timing import measure


class Race(NamedTuple):
    title: str
    scene: Scene
    shapes: list[Shape]


class Lap(NamedTuple):
    method: str
    shape: Shape
    seconds: float
    dice: float
    peak_bytes: int | None


def _squares(*sides: int) -> list[Shape]:
    return [(side, side) for side in sides]


RACES = {
    "noisy": Race("Noisy object", scenes.noisy, _squares(256, 1024, 2048, 4096, 8192)),
    "volume": Race("Noisy volume", scenes.noisy, [(side,) * 3 for side in (128, 256, 512)]),
    "invisible": Race("Invisible object", scenes.invisible, _squares(256, 2048)),
    "collage": Race("Colour collage, from a box", scenes.collage, _squares(256, 512, 2048)),
}
QUICK_SHAPES = {2: _squares(128), 3: [(32, 32, 32)]}

PEERS = {
    peers.CHAN_VESE: 1024**2,
    peers.TUNED_CHAN_VESE: 1024**2,
    peers.BRIEF_MORPHOLOGICAL: 2048**2,
    peers.GRABCUT: 512**2,
    peers.ITK_OTSU: 4096**2,
    peers.CUCIM_CHAN_VESE: 4096**2,
    peers.CUCIM_MORPHOLOGICAL: 4096**2,
}
"""The most pixels that each finishes in some seconds."""
MOST_PIXELS = {"gpuseg numpy": 4096**2} | {peer.name: most for peer, most in PEERS.items()}


def run(race: Race, methods: Sequence[Method], quick: bool) -> Iterator[Lap]:
    for shape in QUICK_SHAPES[len(race.shapes[0])] if quick else race.shapes:
        entrants = [
            method for method in methods if math.prod(shape) <= MOST_PIXELS.get(method.name, math.inf)
        ]
        if not entrants:
            return
        case = race.scene(shape)
        for method in entrants:
            if method.accepts(case):
                mask, seconds, peak = measure(method.prepare(case), method.device, quick)
                yield Lap(method.name, shape, seconds, method.score(case, mask), peak)


def tabulate(laps: Sequence[Lap]) -> str:
    """A row for each method and a column for each size."""
    cells = {(lap.method, lap.shape): _cell(lap) for lap in laps}
    methods, shapes = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    return table(
        ["Time, Dice, bytes a pixel", *map(size, shapes)],
        ([method, *(cells.get((method, shape), NOTHING) for shape in shapes)] for method in methods),
    )


def _cell(lap: Lap) -> str:
    memory = NOTHING if lap.peak_bytes is None else f"{lap.peak_bytes / math.prod(lap.shape):.0f} B"
    return f"{duration(lap.seconds)}, {lap.dice:.3f}, {memory}"
