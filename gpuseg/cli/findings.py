"""What is found in each frame, in the form in which it is saved and measured."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tqdm import tqdm

from .. import Result
from .runs import Run, describe_run
from .scenes import Scene
from .scratch import Scratch
from .settings import Settings
from .solving import solve
from .wrapping import as_series


@dataclass(frozen=True, eq=False)
class Finding:
    result: Result
    run: Run
    seconds: float = 0.0
    objects: Any = None
    """Their labels, if they are wanted."""
    parents: Mapping[int, int] | None = None
    """If the objects are tracked, the label that each daughter came from."""

    def layer(self, settings: Settings) -> Any:
        """What is saved."""
        return self.objects if settings.objects else self.result.mask


def find(scene: Scene, settings: Settings, scratch: Scratch) -> Iterator[Finding]:
    is_shown = scratch.progress and scene.image.is_series
    results = tqdm(
        solve(scene, settings, scratch), total=scene.frame_count, unit="frame", disable=not is_shown
    )
    start = time.perf_counter()
    for result in results:
        yield Finding(result, describe_run(result), round(time.perf_counter() - start, 3))
        start = time.perf_counter()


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
        yield Finding(series[index], run, seconds, tracks.labels_in(index), parents)
