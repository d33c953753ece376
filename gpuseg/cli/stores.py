"""Segmenting a Zarr store by blocks."""

import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ..io.writing import check_free
from .files import Batch
from .reports import describe_run, format_report


def is_store(path: Path) -> bool:
    """Whether the path names a Zarr store, or an array inside one."""
    return not path.is_file() and any(part.lower().endswith(".zarr") for part in path.parts)


def segment_store(
    inputs: Sequence[Path], target: Path, hints: Mapping[str, Path], batch: Batch, scheduler: str | None
) -> None:
    if len(inputs) > 1 or not all(map(is_store, [*inputs, target, *hints.values()])):
        raise ValueError("a Zarr image must be the only input, and its output and hints must be .zarr too")
    if any(_nested(target, hint) for hint in hints.values()):
        raise ValueError(f"{target}: it would overwrite a hint; choose another output")
    check_free(target, batch.force)
    if not (find_spec("dask") and find_spec("zarr")):
        raise ImportError("Zarr needs Dask and zarr: pip install 'gpuseg[dask]'")
    from ..chunked import segment_zarr

    start = time.perf_counter()
    result = segment_zarr(
        inputs[0],
        target,
        scheduler=scheduler,
        overwrite=batch.force,
        progress=batch.progress,
        channel_axis=batch.channel_axis,
        spacing=batch.spacing,
        **{name: _open_hint(path) for name, path in hints.items()},
        **batch.options,
    )
    report = describe_run(inputs[0], target, result, time.perf_counter() - start)
    click.echo(format_report(report, batch.as_json))


def _nested(first: Path, second: Path) -> bool:
    first, second = first.resolve(), second.resolve()
    return first.is_relative_to(second) or second.is_relative_to(first)


def _open_hint(path: Path) -> Any:
    import dask.array

    from ..chunked.ome import open_image

    return dask.array.from_zarr(open_image(path).array)
