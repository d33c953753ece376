"""A `Fit` on disk. docs/fits.md describes the format."""

import os
from typing import Any

from ..image.intensities import Intensities
from ..statistics.light import Ground
from ..statistics.quantisers import Codebook, EqualBins
from ..statistics.weights import GradientWeights
from . import MODELS
from .chan_vese import LocalMeanCriterion
from .codec import Codec
from .contrast_criterion import ContrastCriterion
from .densities import TableCriterion
from .energy import Price
from .fit import Fit
from .gaussians import GaussianCriterion
from .local_gaussian import LocalGaussianCriterion
from .pickles import read_pickle

KINDS: dict[str, Any] = {
    "fit": Fit,
    "intensities": Intensities,
    "price": Price,
    "equal bins": EqualBins,
    "codebook": Codebook,
    "ground": Ground,
    "gradient weights": GradientWeights,
    "table": TableCriterion,
    "gaussians": GaussianCriterion,
    "contrast": ContrastCriterion,
    "local means": LocalMeanCriterion,
    "local gaussians": LocalGaussianCriterion,
} | {name: type(model) for name, model in MODELS.items() if model.has_bounded_reach}
CODEC = Codec("gpuseg fit", 1, KINDS)


def load(path: str | os.PathLike[str]) -> Fit:
    fit: Fit = CODEC.load(path, read_pickle)
    return fit


save, to_json, from_json = CODEC.save, CODEC.to_json, CODEC.from_json
