"""One fit for a whole Dask array, from an overview of it and a close-up of what is rare in it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from dask.base import compute

from ..backends.protocol import HostArray
from ..engine.settings import Settings
from ..models import Fit
from ..models.contrast_criterion import ContrastCriterion
from ..search.answers import find_answer
from .blocks import tile_sides
from .inputs import ChunkedInputs
from .layers import Layers
from .samples import Cuts, close_up, overview
from .surroundings import surveyed
from .survey import Survey
from .wholes import with_whole_objects

ENOUGH_PIXELS = 2048
"""An overview with fewer pixels of the object may have caught only its fringe."""
MOST_RARE_SHARE = 0.05
"""A close-up's fit that claims more of the overview has only caught a quirk of the noise."""


class Finding(NamedTuple):
    """What the samples showed."""

    inputs: ChunkedInputs
    """Less what is not the picture."""
    fit: Fit | None
    """None if there is no object."""
    confidence: float


@dataclass(frozen=True)
class _Judge:
    """Runs the in-memory library on samples."""

    inputs: ChunkedInputs
    settings: Settings
    confidences: dict[Fit | None, float] = field(default_factory=dict)
    """In each fit that it has made, and in the first finding of no object."""

    def fit(self, sample: Layers) -> Fit | None:
        if sample.init is not None:
            marks = sample.marks()
            # The cuts may have left a guess without one of its sides.
            if not marks["init"].any() or not marks["beyond init"].any():
                sample = sample._replace(init=None)
        answer = find_answer(self.inputs.load(sample, self.settings.backend), self.settings, bounded=True)
        self.confidences.setdefault(fit := answer.frozen(), answer.overall_confidence)
        return fit

    def whole(self, fit: Fit, cuts: Cuts, seen: HostArray) -> Fit:
        better = with_whole_objects(fit, self.inputs, self.settings.backend, cuts, seen)
        self.confidences[better] = self.confidences[fit]
        return better

    def mask(self, sample: Layers, fit: Fit) -> HostArray:
        backend = self.settings.backend
        problem = self.inputs.load(sample._replace(init=None), backend, fit.intensities)
        mask = find_answer(problem, replace(self.settings, model=fit)).mask
        return backend.to_host(problem.picture.frame.whole(mask))


def find_global_fit(inputs: ChunkedInputs, settings: Settings) -> Finding:
    """The image is read at most twice, but for one window, unless part of it has to be set aside."""
    sides = tile_sides(inputs.layers.shape)
    clean, survey = surveyed(inputs)
    judge = _Judge(clean, settings)
    fit = _fit_samples(judge, survey, sides)
    return Finding(clean, fit, judge.confidences.get(fit, 0.0))


def _fit_samples(judge: _Judge, survey: Survey, sides: tuple[int, ...]) -> Fit | None:
    inputs, layers = judge.inputs, judge.inputs.layers
    _check_marks(survey, inputs)
    marked = {name: landmark.corner for name, landmark in survey.landmarks.items() if landmark.pixels}
    pointed_at = [marked[name] for name in ("object", "init") if name in marked]
    suspects = pointed_at or survey.outliers().tolist()
    wide_cuts = overview(survey.occupied, sides, list(marked.values()), channels=len(layers.image))
    near_cuts = close_up(survey.occupied, sides, suspects)
    wide, near = compute(layers.map(wide_cuts.take), layers.map(near_cuts.take))
    if not pointed_at:
        near = near._replace(init=near_cuts.covering(suspects, sides))
    wide, near = wide_cuts.with_gutters(wide), near_cuts.with_gutters(near)

    common = judge.fit(wide)
    if common and wide_cuts.is_seamless:
        return common
    if not suspects and not (common and isinstance(common.criterion, ContrastCriterion)):
        return common
    seen = judge.mask(wide, common) if common else np.zeros(wide.shape, bool)
    if not suspects or seen.sum() >= ENOUGH_PIXELS:
        return common and judge.whole(common, wide_cuts, seen)
    rare = judge.fit(near) if pointed_at else _fit_outliers(judge, near)
    if rare and judge.mask(wide, rare).sum() <= MOST_RARE_SHARE * wide.counted().sum():
        return rare if pointed_at else _facing_foreground(judge, near, rare)
    return common if pointed_at or _hangs_together(seen) else None


def _fit_outliers(judge: _Judge, near: Layers) -> Fit | None:
    fit = judge.fit(near)
    return fit if fit and _hangs_together(judge.mask(near, fit)) else None


def _facing_foreground(judge: _Judge, near: Layers, fit: Fit) -> Fit | None:
    """The rare side is the object, as the border would have it, unless ``foreground`` names the other."""
    if judge.inputs.foreground == "auto":
        return fit
    inside = judge.mask(near, fit)
    outside = near.counted() & ~inside
    own, other = (near.image[:, side].mean(dtype=np.float64) for side in (inside, outside))
    is_named = (own > other) == (judge.inputs.foreground == "bright")
    return fit if is_named else judge.fit(near._replace(init=outside))


def _hangs_together(mask: HostArray) -> bool:
    """Whether a mask is more than specks of one to three pixels, such as sparse shot noise leaves."""
    lines = (np.moveaxis(mask, axis, 0) for axis in range(mask.ndim))
    pairs = sum(np.count_nonzero(line[1:] & line[:-1]) for line in lines)
    return bool(3 * pairs > 2 * np.count_nonzero(mask))


def _check_marks(survey: Survey, inputs: ChunkedInputs) -> None:
    empty = {name for name, landmark in survey.landmarks.items() if not landmark.pixels}
    if "counted" in empty:
        where = "image" if inputs.layers.roi is None else "image, inside roi,"
        raise ValueError(f"{where} has no finite pixel: all are NaN, infinite or masked")
    if "allowed" in empty:
        raise ValueError("box, roi and the background seeds leave no finite pixel that can be object")
    if "init" in empty:
        raise ValueError("init marks no pixel that can be object: mark part of the object, or leave init out")
    if "beyond init" in empty:
        raise ValueError("init marks every pixel: leave some background unmarked, or leave init out")
