"""What is found in each frame, in the form in which it is saved and measured."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from .. import Partition, Result
from .partitioning import divide
from .runs import Run, describe_partition, describe_run
from .scenes import Scene
from .scratch import Scratch
from .settings import Settings
from .solving import solve
from .wrapping import as_result, as_series


@dataclass(frozen=True, eq=False)
class Finding:
    result: Result
    """With `regions`, its mask is all that they cover."""
    run: Run
    seconds: float = 0.0
    regions: Any = None
    """Their numbers, unless one of them was kept as the object."""
    objects: Any = None
    """Their labels, if they are wanted."""
    parents: Mapping[int, int] | None = None
    """If the objects are tracked, the label that each daughter came from."""

    def layer(self, with_objects: bool) -> Any:
        """What is saved or drawn."""
        if with_objects and self.objects is not None:
            return self.objects
        return self.result.mask if self.regions is None else self.regions


def find(scene: Scene, settings: Settings, scratch: Scratch) -> Iterator[Finding]:
    if settings.regions is None:
        findings = (Finding(result, describe_run(result)) for result in solve(scene, settings, scratch))
    else:
        findings = (
            _of_regions(parts, index, scene, settings, scratch)
            for index, parts in enumerate(divide(scene, settings))
        )
    start, is_shown = time.perf_counter(), scratch.progress and scene.image.is_series
    for finding in tqdm(findings, total=scene.frame_count, unit="frame", disable=not is_shown):
        yield replace(finding, seconds=round(time.perf_counter() - start, 3))
        start = time.perf_counter()


def _of_regions(
    parts: Partition | None, index: int, scene: Scene, settings: Settings, scratch: Scratch
) -> Finding:
    frame, kept = scene.frame(index), settings.keep_region
    if parts is None:
        labels = np.zeros(scene.image.shape[1:], np.uint8, like=frame)
    else:
        labels = scratch.keep(parts.labels) if scene.by_blocks else parts.labels
        if kept is not None and kept > len(parts):
            raise ValueError(f"--keep-region is {kept}, but there are {len(parts)} regions")
    run = describe_partition(parts, labels)
    if kept is None:
        return Finding(as_result(labels != 0, frame, scene), run, regions=labels)
    return Finding(as_result(labels == kept, frame, scene), run)


def with_objects(
    findings: Iterable[Finding], scene: Scene, settings: Settings, scratch: Scratch
) -> Iterator[Finding]:
    """An object keeps its label through the frames of a series."""
    if not scene.image.is_series or settings.independent_frames or scene.by_blocks:
        for finding in findings:
            labels = finding.result.objects(settings.split, settings.min_size).labels
            yield replace(finding, objects=scratch.keep(labels) if scene.by_blocks else labels)
        return

    runs = []

    def results() -> Iterator[Result]:
        for finding in findings:
            runs.append((finding.run, finding.seconds))
            yield finding.result

    series = as_series(results(), scene)
    tracks = series.objects(settings.split, settings.min_size)
    lineage = zip(tracks.table["label"].tolist(), tracks.table["parent"].tolist(), strict=True)
    parents = {label: parent for label, parent in lineage if parent}
    for index, (run, seconds) in enumerate(runs):
        yield Finding(series[index], run, seconds, objects=tracks.labels_in(index), parents=parents)
