"""The line that is printed for each image."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import label

from ..models import MODELS, Fit
from ..results.result import Result

SURE_ENOUGH = 0.5


def describe_run(source: Path, output: Path, result: Result, seconds: float) -> dict[str, Any]:
    names = {type(model): name for name, model in MODELS.items()}
    kind = type(result.model.model if isinstance(result.model, Fit) else result.model)
    return {
        "input": str(source),
        "output": str(output),
        "model": names.get(kind, kind.__name__),
        "backend": result.backend,
        "converged": result.converged,
        "reason": result.reason,
        "confidence": None if math.isnan(result.confidence) else result.confidence,
        "advice": advice(result),
        "iterations": result.n_iter,
        "seconds": round(seconds, 3),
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


def measure(result: Result, unit: str | None) -> dict[str, Any]:
    """The object's size in the `unit` of the result's spacing, and its count of pieces."""
    mask = result.mask
    pixels = int(mask.sum())
    size = pixels if unit == "pixel" else float(f"{pixels * math.prod(result.spacing):.7g}")
    return {
        "objects": label(mask, np.ones((3,) * mask.ndim))[1],
        "pixels": pixels,
        "area" if mask.ndim == 2 else "volume": size,
        "unit": unit,
    }


def format_report(report: dict[str, Any], as_json: bool) -> str:
    if as_json:
        return json.dumps(report)
    frame = f" frame {report['frame']}" if "frame" in report else ""
    facts = [report["model"], f"{report['seconds']:.2f} s on {report['backend']}"]
    if "objects" in report:
        facts[:0] = [f"{report['objects']} object{'s' * (report['objects'] != 1)}", _size(report)]
    if report["confidence"] is not None:
        facts.append(f"confidence {report['confidence']:.2f}")
    if not report["converged"]:
        facts.append(f"not converged ({report['reason']})")
    remark = f" - {report['advice']}" if report["advice"] else ""
    return f"{report['input']}{frame} -> {report['output']}: {', '.join(facts)}{remark}"


def _size(report: dict[str, Any]) -> str:
    if report["unit"] in (None, "pixel"):
        return f"{report['pixels']} pixels"
    size, power = (report["area"], 2) if "area" in report else (report["volume"], 3)
    return f"{size:.6g} {report['unit']}^{power}"
