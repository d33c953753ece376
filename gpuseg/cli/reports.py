"""The line that is printed for each image."""

import json
import math
from typing import Any, TypeAlias

import numpy as np
from scipy.ndimage import label

from .findings import Finding
from .jobs import Job
from .scenes import Scene
from .settings import Settings

Report: TypeAlias = dict[str, Any]


def report_on(finding: Finding, index: int, job: Job, scene: Scene, settings: Settings) -> Report:
    place = (
        job.input.identity | {"output": str(job.mask)} | ({"frame": index} if scene.image.is_series else {})
    )
    sizes = _count(finding, scene) | _extent(finding.layer(settings.objects), scene)
    return place | finding.run | {"seconds": finding.seconds} | sizes


def _count(finding: Finding, scene: Scene) -> Report:
    """The objects if they were numbered, or else the pieces of a mask that is in memory."""
    if finding.objects is not None:
        return {"objects": int(np.count_nonzero(np.asarray(np.unique(finding.objects))))}
    if scene.by_blocks or finding.regions is not None:
        return {}
    return {"objects": label(finding.result.mask, np.ones((3,) * scene.ndim))[1]}


def _extent(layer: Any, scene: Scene) -> Report:
    pixels = int((layer != 0).sum())
    size = pixels if scene.unit == "pixel" else float(f"{pixels * math.prod(scene.spacing):.7g}")
    return {"pixels": pixels, "area" if scene.ndim == 2 else "volume": size, "unit": scene.unit}


def format_report(report: Report, as_json: bool) -> str:
    if as_json:
        return json.dumps(report)
    place = "".join(f" {name} {report[name]}" for name in ("position", "frame") if name in report)
    facts = [f"{report['objects']} object{'s' * (report['objects'] != 1)}"] if "objects" in report else []
    facts.append(_size(report))
    if fractions := report.get("fractions"):
        facts.append(f"{len(fractions)} regions of {' '.join(f'{share:.1%}' for share in fractions)}")
    elif report["model"]:
        facts.append(report["model"])
    if report["resumed"]:
        facts.append("done before")
    elif report["backend"]:
        facts.append(f"{report['seconds']:.2f} s on {report['backend']}")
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
