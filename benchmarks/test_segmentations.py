"""Whole segmentations: each model and solver, and batches."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

from benchmarks import scenes
from benchmarks.cases import Case
from benchmarks.devices import device_of
from benchmarks.methods import gpuseg_on

LEAST_DICE = 0.85
"""A fast wrong answer is no result."""
SHAPES = {2: (1024, 1024), 3: (128, 128, 128)}
QUICK_SHAPES = {2: (192, 192), 3: (48, 48, 48)}

RUNS = {
    "auto": (scenes.noisy, 2, {}),
    "auto-volume": (scenes.noisy, 3, {}),
    "auto-shaded": (scenes.shaded, 2, {}),
    "auto-box": (scenes.collage, 2, {}),
    "bhattacharyya": (scenes.invisible, 2, {"model": "bhattacharyya"}),
    "bhattacharyya-level_set": (scenes.invisible, 2, {"model": "bhattacharyya", "solver": "level_set"}),
    "log_likelihood": (scenes.invisible, 2, {"model": "log_likelihood"}),
    "ambiguous_regions": (scenes.shaded, 2, {"model": "ambiguous_regions"}),
    "ambiguous_regions-speckled": (scenes.speckled, 2, {"model": "ambiguous_regions"}),
    "local_gaussian": (scenes.shaded, 2, {"model": "local_gaussian"}),
    "region_competition": (scenes.noisy, 2, {"model": "region_competition"}),
    "chan_vese": (scenes.noisy, 2, {"model": "chan_vese"}),
}


@pytest.mark.parametrize("run", RUNS)
def test_segment(
    timed: Callable[..., Any], record_dice: Callable[[float], None], backend: str, quick: bool, run: str
) -> None:
    scene, dimensions, options = RUNS[run]
    case, method = scene((QUICK_SHAPES if quick else SHAPES)[dimensions]), gpuseg_on(backend, **options)
    dice = method.score(case, timed(method.prepare(case), group="segmentations"))
    record_dice(dice)
    assert dice >= LEAST_DICE


@pytest.mark.parametrize("function", ["segment", "segment_many"])
def test_batch(
    timed: Callable[..., Any], record_dice: Callable[[float], None], backend: str, quick: bool, function: str
) -> None:
    images, truths = scenes.stack_of(4, (64, 64)) if quick else scenes.stack_of(64, (256, 256))
    masks = timed(scenes.batch_calls(images, backend)[function], group="batches")
    dice = Case(images, truths).dice(np.stack([device_of(backend).get(mask) for mask in masks]))
    record_dice(dice)
    assert dice >= LEAST_DICE
