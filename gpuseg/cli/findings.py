"""What is found in each frame, in the form in which it is saved and measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .. import Result
from ..models import MODELS, Fit
from .scenes import Scene
from .scratch import Scratch
from .settings import Settings
from .solving import solve

SURE_ENOUGH = 0.5


@dataclass(frozen=True, eq=False)
class Finding:
    layer: Any
    """What is saved."""
    run: dict[str, Any]
    """How it was found."""


def find(scene: Scene, settings: Settings, scratch: Scratch) -> Iterator[Finding]:
    for result in solve(scene, settings, scratch):
        yield Finding(result.mask if scene.by_blocks else scratch.keep(result.mask), describe_run(result))


def describe_run(result: Result) -> dict[str, Any]:
    names = {type(model): name for name, model in MODELS.items()}
    kind = type(result.model.model if isinstance(result.model, Fit) else result.model)
    return {
        "model": names.get(kind, kind.__name__),
        "backend": result.backend,
        "converged": result.converged,
        "reason": result.reason,
        "confidence": None if math.isnan(result.confidence) else result.confidence,
        "advice": advice(result),
        "iterations": result.n_iter,
    }


def advice(result: Result) -> str | None:
    """Why a mask is empty, or that it deserves a look."""
    doubtful = result.confidence < SURE_ENOUGH
    if result.reason == "no object":
        if doubtful:
            return "worth a look: the image varies, but no edge or pattern marks out an object"
        return "empty: the image is blank or plain noise"
    if result.reason == "hint only":
        return "worth a look: nothing in the image supports the hint"
    return "worth a look: the outline and the image agree poorly" if doubtful else None
