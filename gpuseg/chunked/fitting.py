"""One fit for a whole Dask array, from an overview of it and a close-up of what is rare in it."""

from dataclasses import dataclass, replace

import numpy as np
from dask.base import compute

from ..backends.protocol import HostArray
from ..fitting import find_fit
from ..inputs import Inputs, check_inputs
from ..models import Fit
from ..segmentation import solve
from ..settings import Settings
from .inputs import ChunkedInputs
from .layers import Layers
from .samples import close_up, overview
from .survey import Survey, take_survey
from .tiles import tile_sides

RARE = 0.01
"""Below this share of the pixels, an overview holds too little of the object to describe it."""
MOST_RARE_SHARE = 0.05
"""A close-up's fit that claims more of the overview has only caught a quirk of the noise."""


def find_global_fit(inputs: ChunkedInputs, settings: Settings) -> Fit | None:
    """None if there is no object. The image is read at most twice."""
    survey, sides = take_survey(inputs.in_blocks()), tile_sides(inputs.layers.shape)
    _check_marks(survey, inputs)
    marked = {name: landmark.corner for name, landmark in survey.landmarks.items() if landmark.pixels}
    pointed_at = [marked[name] for name in ("object", "init") if name in marked]
    suspects = pointed_at or survey.outliers().tolist()
    wide_cuts = overview(survey.occupied, sides, list(marked.values()))
    near_cuts = close_up(survey.occupied, sides, suspects)
    wide, near = compute(inputs.layers.map(wide_cuts.take), inputs.layers.map(near_cuts.take))

    judge = _Judge(inputs, settings)
    wide = wide_cuts.with_gutters(wide)
    common = judge.fit(wide)
    if not suspects or (common and (wide_cuts.is_seamless or judge.share(wide, common) >= RARE)):
        return common

    marks = near.marks()
    guess = (
        marks["init" if "init" in marks else "object"] if pointed_at else near_cuts.covering(suspects, sides)
    )
    near = near_cuts.with_gutters(near._replace(init=guess))
    rare = judge.fit(near)
    if rare is None or judge.share(wide, rare) > MOST_RARE_SHARE:
        return common
    if pointed_at:
        return rare
    inside = judge.mask(near, rare)
    if not _hangs_together(inside):
        return common
    # The guess took the rare side for the object, as the border does, but `foreground` may name the other.
    outside = near.counted() & ~inside
    brightness = [near.image[:, side].mean(dtype=np.float64) for side in (inside, outside)]
    opposed = "dark" if brightness[0] > brightness[1] else "bright"
    return judge.fit(near._replace(init=outside)) if inputs.foreground == opposed else rare


def _hangs_together(mask: HostArray) -> bool:
    """Whether a mask is more than specks of one to three pixels, such as sparse shot noise leaves."""
    lines = (np.moveaxis(mask, axis, 0) for axis in range(mask.ndim))
    pairs = sum(np.count_nonzero(line[1:] & line[:-1]) for line in lines)
    return 3 * pairs > 2 * np.count_nonzero(mask)


def _check_marks(survey: Survey, inputs: ChunkedInputs) -> None:
    empty = {name for name, landmark in survey.landmarks.items() if not landmark.pixels}
    if "counted" in empty:
        where = "image" if inputs.layers.roi is None else "image, inside roi,"
        raise ValueError(f"{where} has no finite pixel: all are NaN, infinite or masked")
    if "allowed" in empty:
        raise ValueError("box, roi and the background seeds leave no finite pixel that can be object")
    if "init" in empty:
        raise ValueError("init marks no pixel that can be object: mark part of the object, or leave init out")


@dataclass(frozen=True)
class _Judge:
    """Runs the in-memory library on samples."""

    inputs: ChunkedInputs
    settings: Settings

    def fit(self, sample: Layers) -> Fit | None:
        if sample.init is not None:
            marks = sample.marks()
            if not marks["init"].any() or (marks["init"] == marks["counted"]).all():
                return find_fit(self._checked(sample._replace(init=None)), self.settings)
        return find_fit(self._checked(sample), self.settings)

    def mask(self, sample: Layers, fit: Fit) -> HostArray:
        return solve(self._checked(sample._replace(init=None)), replace(self.settings, model=fit)).mask

    def share(self, sample: Layers, fit: Fit) -> float:
        return float(self.mask(sample, fit).sum() / sample.counted().sum())

    def _checked(self, sample: Layers) -> Inputs:
        return check_inputs(
            sample.image,
            self.settings.backend,
            init=sample.init,
            seeds=sample.seeds,
            roi=sample.roi,
            foreground=self.inputs.foreground,
            channel_axis=0,
            spacing=self.inputs.spacing,
        )
