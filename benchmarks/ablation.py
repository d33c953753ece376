"""Does the default need each of its constants? Scale each down and up, and print what is lost."""

import argparse
import importlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import gpuseg

from . import assorted
from .cases import Case
from .folders import Folder
from .markdown import table

MODULES = [
    *(f"statistics.{name}" for name in ("agreement", "banding", "contrast", "excerpts", "light", "storage")),
    *(
        f"models.{name}"
        for name in ("contrast_criterion", "contrast_fitting", "contrast_prices", "local_contrast")
    ),
]
FACTOR = 4
FIXED = {
    "SIGNS",
    "PROFILE_UNIT",
    "QUIET_NORMAL",
    "MEDIAN_NORMAL_DIFFERENCE",
    "MEDIAN_NORMAL_SIZE",
    "JPEG_BLOCK",
    "BLURRED_STEP",
    "KEPT_OF_STEP",
    "PERFECT",
    "UNTHREADED_PRODUCTS",
}
"""These follow from mathematics, a format or the hardware."""


def generated(count: int) -> Iterator[Case]:
    """Assorted scenes, some drowned in noise, and the empty fields that their light and noise alone make."""
    for seed in range(count):
        image, truth, _ = assorted.scene(seed, most_side=500)
        rng = np.random.default_rng(seed)
        yield Case(image + rng.normal(0, image.std() * (0, 0, 1, 2)[seed % 4], image.shape), truth)
        if seed % 4 == 0:
            light = assorted.light(str(rng.choice(assorted.LIGHTS)), truth.shape, rng)
            yield Case(light + rng.normal(0, 10 ** rng.uniform(-2.5, -0.5), truth.shape), truth & False)


def scores(cases: Sequence[Case]) -> np.ndarray[Any, Any]:
    return np.array([case.dice(gpuseg.segment(case.image).mask) for case in cases])


def scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict):
        return {key: scaled(item, factor) for key, item in value.items()}
    return max(round(value * factor), 1) if isinstance(value, int) else value * factor


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="more images, as for benchmarks.accuracy")
    parser.add_argument("--scenes", type=int, default=80, help="how many to generate")
    options = parser.parse_args(arguments)
    cases = [
        *generated(options.scenes),
        *(case for path in options.folders for case in Folder(path).cases("none")),
    ]
    modules, usual, rows = [importlib.import_module(f"gpuseg.{name}") for name in MODULES], scores(cases), {}
    for module in modules:
        for name, value in vars(module).items():
            if name.isupper() and isinstance(value, int | float | dict) and name not in {*rows, *FIXED}:
                rows[name] = [
                    name,
                    *(_loss(cases, usual, modules, name, factor) for factor in (1 / FACTOR, FACTOR)),
                ]
    print(f"{len(cases)} images, mean Dice {usual.mean():.3f}. Each cell: the mean and the greatest loss.\n")
    print(table(["Constant", f"Divided by {FACTOR}", f"Times {FACTOR}"], rows.values()))


def _loss(cases: Sequence[Case], usual: Any, modules: Sequence[Any], name: str, factor: float) -> str:
    holders = [
        patch.object(each, name, scaled(getattr(each, name), factor))
        for each in modules
        if hasattr(each, name)
    ]
    try:
        for holder in holders:
            holder.start()
        losses = usual - scores(cases)
    except (ValueError, IndexError, ArithmeticError):
        return "out of range"
    finally:
        patch.stopall()
    return f"{losses.mean():.3f}, {losses.max():.2f}"


if __name__ == "__main__":
    main()
