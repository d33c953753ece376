"""The model that judges every input: by name, from a file, or fitted on the first input."""

from dataclasses import replace
from typing import Any

from .. import Fit, fit
from ..io.drafts import replacing
from ..models import MODELS
from .errors import in_one_line
from .jobs import Job
from .scenes import load_scene
from .settings import Settings
from .solving import is_void

_OF_THE_SOLVER = ("connected", "solver", "max_iter")


def with_model(settings: Settings, first: Job) -> Settings:
    """The settings whose model follows from ``--features``, ``--fit`` and ``--save-fit``."""
    if settings.features == "texture":
        settings = _using(settings, _by_texture(settings.options["model"]))
    if settings.fit is not None:
        with in_one_line(settings.fit):
            return _using(settings, Fit.load(settings.fit))
    if settings.save_fit is None:
        return settings
    if not (settings.resume and settings.save_fit.exists()):
        with in_one_line(first.input):
            fitted = _fit_on(first, settings)
        with replacing(settings.save_fit, settings.force) as draft:
            fitted.save(draft)
    return _using(settings, Fit.load(settings.save_fit))


def _using(settings: Settings, model: Any) -> Settings:
    return replace(settings, options={**settings.options, "model": model})


def _by_texture(name: str) -> Any:
    model: Any = MODELS["bhattacharyya" if name == "auto" else name]
    if not hasattr(model, "features"):
        able = [name for name, model in MODELS.items() if hasattr(model, "features")]
        raise ValueError(f"--features texture needs one of the models {', '.join(able)}, not {name}")
    return replace(model, features="texture")


def _fit_on(job: Job, settings: Settings) -> Fit:
    """A series is fitted on its first frame that shows an object."""
    scene = load_scene(job, settings)
    options = {name: value for name, value in scene.options.items() if name not in _OF_THE_SOLVER}
    for index in range(scene.frame_count - 1):
        frame, hints = scene.frame(index), scene.hints_of(index)
        if not is_void(frame, hints, scene.options):
            try:
                return fit(frame, **hints, **options)
            except ValueError as error:
                if "no object" not in str(error):
                    raise
    last = scene.frame_count - 1
    return fit(scene.frame(last), **scene.hints_of(last), **options)
