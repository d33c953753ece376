"""One job: read the input, segment it or recall its mask, and save and report what was found."""

import time

import numpy as np
from tqdm import tqdm

from ..io.pictures import save_picture
from ..io.writing import check_holds
from .findings import find
from .jobs import Job
from .overlays import picture_of
from .records import recall, save
from .reports import Report, measure
from .scenes import load_scene
from .scratch import scratch_for
from .settings import Settings


def do_job(job: Job, settings: Settings, progress: bool) -> list[Report]:
    """A report for each frame."""
    scene, is_done = load_scene(job, settings), settings.resume and job.mask.exists()
    is_series = scene.image.is_series
    check_holds(job.mask, scene.image.geometry)
    layers, runs, reports = [], [], []
    with scratch_for(scene.image.pixels, job.mask, progress) as scratch:
        findings = recall(job, scene, settings) if is_done else find(scene, settings, scratch)
        start = time.perf_counter()
        shown = tqdm(findings, total=scene.frame_count, unit="frame", disable=not (progress and is_series))
        for index, finding in enumerate(shown):
            timing = {
                "seconds": 0.0 if is_done else round(time.perf_counter() - start, 3),
                "resumed": is_done,
            }
            layers.append(finding.layer)
            runs.append(finding.run)
            place = job.input.identity | ({"frame": index} if is_series else {})
            reports.append(place | {"output": str(job.mask)} | finding.run | timing | measure(finding, scene))
            start = time.perf_counter()

        if not is_done:
            save(job, np.stack(layers) if is_series else layers[0], runs, scene, settings)
        if job.overlay is not None and not (is_done and job.overlay.exists()):
            fullest = int(np.argmax([report["pixels"] for report in reports]))
            picture = picture_of(scene, fullest, layers[fullest])
            save_picture(job.overlay, picture, overwrite=settings.force or settings.resume)
    return reports
