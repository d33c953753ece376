"""Segmenting files that fit in memory, one after another."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import click
import numpy as np
from tqdm import tqdm

from .. import io, segment
from ..backends.protocol import HostArray
from ..image.arrays import exact_float
from ..image.layout import ChannelAxis
from ..io.orientation import for_display
from ..io.pictures import save_picture
from ..io.writing import check_holds
from ..plot import overlay
from .errors import in_one_line
from .jobs import Job
from .reports import describe_run, format_report, measure


@dataclass(frozen=True)
class Batch:
    """What is the same for every file."""

    options: Mapping[str, Any]
    """Passed on to `gpuseg.segment`."""
    axes: str | None
    channel_axis: ChannelAxis
    spacing: tuple[float, ...] | None
    window: tuple[float, float] | None
    max_pixels: int
    force: bool
    as_json: bool
    progress: bool

    def run(self, jobs: Sequence[Job]) -> int:
        """Do every job that can be done, report the others, and count them."""
        for decoder in ("imagecodecs", "tifffile"):
            # They remark on colour profiles and tags that no mask depends on.
            logging.getLogger(decoder).addHandler(logging.NullHandler())
        failures, alone = 0, len(jobs) == 1
        for job in tqdm(jobs, unit="file", disable=alone or not self.progress):
            try:
                with in_one_line(job.source):
                    reports = self._segment_file(job, self.progress and alone)
            except click.ClickException as error:
                failures += 1
                with tqdm.external_write_mode():
                    error.show()
                reports = [{"input": str(job.source), "error": error.message}] if self.as_json else []
            with tqdm.external_write_mode():
                for report in reports:
                    click.echo(format_report(report, self.as_json))
        return failures

    def _segment_file(self, job: Job, progress: bool) -> list[dict[str, Any]]:
        image = io.read(
            job.source, axes=self.axes, channel_axis=self.channel_axis, max_pixels=self.max_pixels
        )
        geometry = image.geometry
        check_holds(job.mask, geometry)
        if self.window is not None:
            image = replace(image, pixels=_clipped(image.pixels, *self.window))
        hints = self._read_hints(job, image)
        unit = None if self.spacing else geometry.unit if geometry.calibrated else "pixel"

        masks, reports = [], []
        for index, frame in enumerate(
            tqdm(image.frames, unit="frame", disable=not (progress and image.is_series))
        ):
            start = time.perf_counter()
            result = segment(
                frame,
                **{name: layers[index] for name, layers in hints.items()},
                channel_axis=image.channel_axis,
                spacing=self.spacing or image.spacing,
                progress=progress and not image.is_series,
                **self.options,
            )
            run = describe_run(job.source, job.mask, result, time.perf_counter() - start)
            masks.append(result.mask)
            reports.append(run | ({"frame": index} if image.is_series else {}) | measure(result, unit))

        io.write_mask(job.mask, np.reshape(masks, image.shape), geometry, overwrite=self.force)
        if job.overlay is not None:
            save_picture(job.overlay, self._picture(image, masks), overwrite=self.force)
        return reports

    def _read_hints(self, job: Job, image: io.Image) -> dict[str, HostArray]:
        """Each hint, with a layer for each frame."""
        shape = (len(image.frames), *image.shape[image.is_series :])
        readers = {"init": io.read_mask, "roi": io.read_mask, "seeds": io.read_seeds}
        return {
            name: np.broadcast_to(readers[name](path, image, max_pixels=self.max_pixels), shape)
            for name, path in job.hints.items()
        }

    def _picture(self, image: io.Image, masks: Sequence[HostArray]) -> HostArray:
        """The overlay of the frame with the largest object."""
        geometry, index = image.geometry, int(np.argmax([mask.sum() for mask in masks]))
        if self.spacing:
            geometry = replace(geometry, steps=dict(zip(geometry.spatial_axes, self.spacing, strict=True)))
        pixels, spacing = for_display(image.frames[index], geometry)
        return overlay(pixels, for_display(masks[index], geometry)[0], spacing=spacing)


def _clipped(pixels: HostArray, low: float, high: float) -> HostArray:
    values = pixels.astype(exact_float(pixels.dtype))
    least, most = np.nanmin(values), np.nanmax(values)
    if high <= least or low >= most:
        raise ValueError(f"--window {low:g} {high:g} misses its values, which run from {least:g} to {most:g}")
    return values.clip(low, high)
