"""How a mask came about, and whether it deserves a look."""

import math
from typing import Any, TypeAlias

import numpy as np

from .. import Partition, Result
from ..models import MODELS, Fit

Run: TypeAlias = dict[str, Any]

SURE_ENOUGH = 0.5
UNKNOWN_RUN: Run = dict.fromkeys(
    ["model", "backend", "converged", "reason", "confidence", "advice", "iterations"]
)


def describe_run(result: Result) -> Run:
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


def describe_partition(parts: Partition | None, labels: Any) -> Run:
    """`parts` is None for a blank frame."""
    if parts is None:
        return UNKNOWN_RUN | {"model": "regions", "advice": "empty: the frame is blank", "fractions": []}
    return UNKNOWN_RUN | {
        "model": "regions",
        "backend": parts.backend,
        "confidence": None if math.isnan(parts.confidence) else parts.confidence,
        "advice": "worth a look: two regions shade into each other"
        if parts.confidence < SURE_ENOUGH
        else None,
        "fractions": fractions_of(labels, len(parts)),
    }


def fractions_of(labels: Any, count: int) -> list[float]:
    """Each region's share of the pixels that have one."""
    sizes = np.asarray(np.histogram(labels, np.arange(count + 1) + 0.5)[0]) if count else np.zeros(0)
    return (sizes / max(sizes.sum(), 1)).tolist()


def advice(result: Result) -> str | None:
    """Why a mask is empty, or that it deserves a look."""
    doubtful = result.confidence < SURE_ENOUGH
    if result.reason == "no object":
        if doubtful:
            return "worth a look: the image varies, but no edge or pattern marks out an object"
        return "empty: the image is blank or plain noise"
    if result.reason == "hint only":
        return "worth a look: nothing in the image supports the hint"
    if doubtful:
        return "worth a look: the outline fits poorly, or the other side could be meant (see --foreground)"
    return None
