"""One job: read the input, segment it or recall its mask, and save and measure what was found."""

from ..io.pictures import save_picture
from ..io.writing import check_holds
from .findings import find, with_objects
from .jobs import Job
from .meshes import check_meshable, save_meshes
from .overlays import picture_of
from .records import recall, save
from .reports import Report, report_on
from .rows import Rows, rows_of
from .scenes import load_scene
from .scratch import scratch_for
from .settings import Settings


def do_job(job: Job, settings: Settings, progress: bool) -> tuple[list[Report], list[Rows]]:
    """Each frame's report, and its rows if a table is wanted."""
    scene, is_done = load_scene(job, settings), settings.resume and job.mask.exists()
    check_holds(job.mask, scene.image.geometry)
    if job.mesh is not None:
        check_meshable(scene)

    layers, runs, reports, rows, most_pixels = [], [], [], [], -1
    with scratch_for(scene.image.pixels, job.mask, progress) as scratch:
        findings = recall(job, scene, settings) if is_done else find(scene, settings, scratch)
        if settings.counts_objects and not (is_done and settings.objects):
            findings = with_objects(findings, scene, settings, scratch)
        for index, finding in enumerate(findings):
            if not is_done:
                layers.append(scratch.keep(finding.layer(settings.objects)))
            runs.append(finding.run)
            reports.append(report_on(finding, index, job, scene, settings) | {"resumed": is_done})
            if settings.table is not None:
                rows.append(rows_of(finding, index, job.input, scene, settings))
            if job.mesh is not None:
                save_meshes(finding, index, job.mesh, scene, settings, is_done)
            if reports[-1]["pixels"] > most_pixels:
                most_pixels, fullest = reports[-1]["pixels"], (index, finding)

        if not is_done:
            save(job, layers, runs, finding.parents, scene, settings)
        if job.overlay is not None and not (is_done and job.overlay.exists()):
            save_picture(job.overlay, picture_of(scene, *fullest), overwrite=settings.may_replace)
    return reports, rows
