"""Models turn region statistics into a force on each pixel. They know no solver and no backend by name."""

from typing import Any

from .ambiguous_regions import AmbiguousRegions
from .base import Model
from .bhattacharyya import Bhattacharyya
from .chan_vese import ChanVese
from .custom import Custom, UserModel
from .fit import Fit
from .guided import Guided
from .local_contrast import LocalContrast
from .local_gaussian import LocalGaussian
from .log_likelihood import LogLikelihood
from .region_competition import RegionCompetition

__all__ = [
    "MODELS",
    "AmbiguousRegions",
    "Bhattacharyya",
    "ChanVese",
    "Fit",
    "Guided",
    "LocalContrast",
    "LocalGaussian",
    "LogLikelihood",
    "Model",
    "RegionCompetition",
    "UserModel",
    "resolve_model",
]

MODELS: dict[str, Model] = {
    "local_contrast": LocalContrast(),
    "bhattacharyya": Bhattacharyya(),
    "log_likelihood": LogLikelihood(),
    "ambiguous_regions": AmbiguousRegions(),
    "local_gaussian": LocalGaussian(),
    "region_competition": RegionCompetition(),
    "chan_vese": ChanVese(),
    "guided": Guided(),
}


def resolve_model(model: Any) -> Model | None:
    """Check a ``model`` argument. None stands for ``"auto"``."""
    if isinstance(model, str):
        if model != "auto" and model not in MODELS:
            raise ValueError(f"model is {model!r}; use one of {', '.join(map(repr, ['auto', *MODELS]))}")
        return MODELS.get(model)
    if isinstance(model, type):
        raise TypeError(f"model must be an object, not a class: write {model.__name__}()")
    if isinstance(model, Model):
        return model
    if isinstance(model, UserModel):
        return Custom(model)
    raise TypeError(f"model must be a name, a model or have a method force(image, mask, xp), not {model!r}")
