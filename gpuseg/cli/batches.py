"""Doing the jobs one after another, so that one that fails spoils no other."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import click
from tqdm import tqdm

from ..io.formats import ZARR
from .errors import in_one_line
from .fits import with_new_fit
from .jobs import Job
from .reports import Report, format_report
from .settings import Settings
from .tables import Part, earlier_rows, save_table
from .work import do_job


def run_batch(jobs: Sequence[Job], settings: Settings) -> int:
    """Do every job that can be done, report the others, and count them."""
    for decoder in ("imagecodecs", "tifffile"):
        # They remark on colour profiles and tags that no mask depends on.
        logging.getLogger(decoder).addHandler(logging.NullHandler())
    failures, alone = 0, len(jobs) == 1
    earlier, parts = earlier_rows(settings.table) if settings.table and settings.resume else [], []
    with _connected(settings.scheduler):
        settings = with_new_fit(settings, jobs[0])
        for job in tqdm(jobs, unit="file", disable=alone or not settings.progress):
            reports: list[Report]
            try:
                with in_one_line(job.input):
                    reports, rows = do_job(job, settings, settings.progress and alone)
                parts.append(Part(job.input, rows, reports[0]["resumed"]))
            except click.ClickException as error:
                failures += 1
                with tqdm.external_write_mode():
                    error.show()
                reports = [job.input.identity | {"error": error.message}] if settings.as_json else []
            with tqdm.external_write_mode():
                for report in reports:
                    click.echo(format_report(report, settings.as_json))
    if settings.table is not None and parts:
        save_table(settings.table, parts, earlier, settings.may_replace)
    return failures


def _connected(scheduler: str | None) -> Any:
    if scheduler is None:
        return nullcontext()
    ZARR.load()
    from ..chunked.clusters import connected

    return connected(scheduler)
