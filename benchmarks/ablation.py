"""Does the default need each of its constants? Scale each down and up, and print what is lost."""

import argparse
import ast
import importlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import gpuseg
from gpuseg.backends.protocol import HostArray

from . import assorted, awkward, blemished
from .cases import Case
from .folders import Folder
from .markdown import table

UNHINTED_PATH = {
    "image": "bands blemishes canvas captions crossings fading fills headers imprints impulses intensities "
    "legends lines outlines overlays places probes profiles raster_search rasters ruling_search rulings "
    "seams slants specimens stretches summaries surrounds vessels walls waves wrapping",
    "statistics": "agreement blocks caps choice contrast crowds cuts debris edgeless excerpts figures "
    "halos light measures mixtures mottle outliers pockets remainders rims spikes stains steps storage tails "
    "trends views",
    "models": "contrast_criterion contrast_drafts contrast_fitting contrast_judging contrast_plateaus "
    "contrast_pockets contrast_prices local_contrast starts",
    "search": "confidence faint",
}
NOT_CHOSEN = """
    BIN_CENTRES BIN_EDGES BLURRED_STEP C DUPLICATE_CORRELATION JPEG_BLOCK KEPT_OF_STEP MEDIAN_NORMAL_SIZE
    FULL_SCALES LOW_NORMALS PERFECT PERIOD POWERS QUIET_NORMAL SHARES SIDES SIGNS OWN_VARIANCE STAIRS
"""
"""These follow from mathematics or a format."""
FACTOR = 4


def generated(count: int) -> Iterator[Case]:
    yield from (Case(*assorted.scene(seed, most_side=500)[:2]) for seed in range(count))
    yield from map(awkward.scene, range(3 * count))
    yield from map(blemished.scene, range(2 * count))


def constants() -> Iterator[tuple[str, str, Any]]:
    """Each one's module, name and value."""
    for folder, files in UNHINTED_PATH.items():
        for module in (importlib.import_module(f"gpuseg.{folder}.{file}") for file in files.split()):
            for node in ast.walk(ast.parse(inspect.getsource(module))):
                is_set = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id.isupper()
                if is_set and node.id not in NOT_CHOSEN.split():
                    yield module.__name__.removeprefix("gpuseg."), node.id, getattr(module, node.id)


def merits(cases: Sequence[Case]) -> HostArray:
    """For each case: the Dice, and the confidence if the mask is good, or else the lack of it."""
    results = [gpuseg.segment(case.image) for case in cases]
    dice = np.array([case.dice(result.mask) for case, result in zip(cases, results, strict=True)])
    confidence = np.array([result.confidence for result in results])
    return np.array([dice, np.where(dice > 0.8, confidence, 1 - confidence)])


def scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict):
        return {key: scaled(item, factor) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(scaled(item, factor) for item in value)
    return max(round(value * factor), 1) if isinstance(value, int) else value * factor


def merits_with(cases: Sequence[Case], name: str, value: Any, other: Any) -> HostArray:
    with ExitStack() as changes:
        for module in [module for key, module in sys.modules.items() if key.startswith("gpuseg.")]:
            if vars(module).get(name) is value:
                changes.enter_context(patch.object(module, name, other))
                for cached in (each for each in vars(module).values() if hasattr(each, "cache_clear")):
                    cached.cache_clear()
                    changes.callback(cached.cache_clear)
        return merits(cases)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="more images, as for benchmarks.accuracy")
    parser.add_argument("--scenes", type=int, default=51, help="easy ones; five times as many are not")
    parser.add_argument("--only", default="", help="the start of the constants' names, as in image.bands")
    options = parser.parse_args(arguments)
    cases = [
        *generated(options.scenes),
        *(case for path in options.folders for case in Folder(path).cases("none")),
    ]
    usual = merits(cases)

    def loss(module: str, name: str, value: Any, factor: float) -> str:
        try:
            losses = (usual - merits_with(cases, name, value, scaled(value, factor)))[
                int("confidence" in module)
            ]
        except (ValueError, LookupError, ArithmeticError):
            return "out of range"
        return f"{losses.mean():.3f}, {losses.max():.2f}"

    named = {f"{each[0]}.{each[1]}": each for each in constants()}
    rows = [
        [name, loss(*each, 1 / FACTOR), loss(*each, FACTOR)]
        for name, each in named.items()
        if name.startswith(options.only)
    ]
    print(
        f"{len(cases)} images, mean Dice {usual[0].mean():.3f}. Each cell: the mean and the greatest loss.\n"
    )
    print(table([f"{len(rows)} constants", f"Divided by {FACTOR}", f"Times {FACTOR}"], rows))


if __name__ == "__main__":
    main()
