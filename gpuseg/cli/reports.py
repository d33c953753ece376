"""The line that is printed for each image."""

import json
import math
from typing import Any, TypeAlias

import numpy as np
from scipy.ndimage import label

from .findings import Finding
from .scenes import Scene

Report: TypeAlias = dict[str, Any]


def measure(finding: Finding, scene: Scene) -> Report:
    """The object's size, and its count of pieces. Those of an image that goes by blocks are not counted."""
    mask = scene.at_hand(finding.layer) != 0
    pixels = int(mask.sum())
    size = pixels if scene.unit == "pixel" else float(f"{pixels * math.prod(scene.spacing):.7g}")
    count = {} if scene.by_blocks else {"objects": label(mask, np.ones((3,) * mask.ndim))[1]}
    return count | {"pixels": pixels, "area" if mask.ndim == 2 else "volume": size, "unit": scene.unit}


def format_report(report: Report, as_json: bool) -> str:
    if as_json:
        return json.dumps(report)
    place = "".join(f" {name} {report[name]}" for name in ("position", "frame") if name in report)
    facts = [f"{report['objects']} object{'s' * (report['objects'] != 1)}"] if "objects" in report else []
    facts += filter(None, [_size(report), report["model"]])
    facts.append("done before" if report["resumed"] else f"{report['seconds']:.2f} s on {report['backend']}")
    if report["confidence"] is not None:
        facts.append(f"confidence {report['confidence']:.2f}")
    if report["converged"] is False:
        facts.append(f"not converged ({report['reason']})")
    remark = f" - {report['advice']}" if report["advice"] else ""
    return f"{report['input']}{place} -> {report['output']}: {', '.join(facts)}{remark}"


def _size(report: Report) -> str:
    if report["unit"] in (None, "pixel"):
        return f"{report['pixels']} pixels"
    size, power = (report["area"], 2) if "area" in report else (report["volume"], 3)
    return f"{size:.6g} {report['unit']}^{power}"
