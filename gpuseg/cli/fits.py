"""The model that judges every input: by name, from a file, or fitted on the first input."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import Fit, RegionFit, fit
from ..io.drafts import replacing
from ..models import MODELS
from .errors import in_one_line
from .jobs import Job
from .partitioning import divide
from .scenes import Scene, load_scene
from .settings import Settings
from .solving import is_void

_OF_THE_SOLVER = ("connected", "solver", "max_iter")


def with_saved_fit(settings: Settings) -> Settings:
    """The settings that ``--fit`` gives. A fit of several regions implies ``--regions``."""
    if settings.fit is None:
        return settings
    if settings.save_fit or settings.features != "auto" or settings.options["model"] != "auto":
        raise ValueError("--fit holds its own model, so --model, --features and --save-fit do not apply")
    return _using(settings, _load(settings.fit, settings.regions))


def with_new_fit(settings: Settings, first: Job) -> Settings:
    """The settings that ``--features`` and ``--save-fit`` give."""
    if settings.features in ("detail", "texture") and settings.regions is None:
        settings = _using(settings, _by_features(settings.options["model"], settings.features))
    if settings.save_fit is None:
        return settings
    if not (settings.resume and settings.save_fit.exists()):
        with in_one_line(first.input):
            fitted = _fit_on(load_scene(first, settings), settings)
        with replacing(settings.save_fit, settings.force) as draft:
            fitted.save(draft)
    return _using(settings, _load(settings.save_fit, settings.regions))


def _load(path: Path, regions: Any) -> Fit | RegionFit:
    with in_one_line(path):
        if regions is None and b'"gpuseg region fit"' not in path.read_bytes():
            return Fit.load(path)
        fitted = RegionFit.load(path)
        if regions not in (None, "auto", len(fitted)):
            raise ValueError(f"it has {len(fitted)} regions, not {regions}")
        return fitted


def _using(settings: Settings, model: Any) -> Settings:
    if isinstance(model, RegionFit):
        return replace(settings, regions=model)
    return replace(settings, options={**settings.options, "model": model})


def _by_features(name: str, features: str) -> Any:
    model: Any = MODELS["bhattacharyya" if name == "auto" else name]
    if not hasattr(model, "features"):
        able = [name for name, model in MODELS.items() if hasattr(model, "features")]
        raise ValueError(f"--features {features} needs one of the models {', '.join(able)}, not {name}")
    return replace(model, features=features)


def _fit_on(scene: Scene, settings: Settings) -> Fit | RegionFit:
    """A series is fitted on its first frame that shows something."""
    if settings.regions is not None:
        for parts in divide(scene, settings):
            if parts is not None:
                return parts.fit
        raise ValueError("all of its frames are blank, so there is nothing to fit")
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
