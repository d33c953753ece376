"""Pairing each input with its outputs, and refusing a plan that could lose a file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..io.drafts import check_free
from ..io.folders import visible_files
from ..io.formats import ZARR, companions, is_store, mask_format, mask_suffix, stem_of, suffix_of
from .inputs import Input, find_hints, find_inputs
from .settings import Settings


@dataclass(frozen=True)
class Job:
    input: Input
    hints: Mapping[str, Path]
    mask: Path
    overlay: Path | None
    mesh: Path | None

    @property
    def outputs(self) -> list[Path]:
        return [path for path in (self.mask, self.overlay, self.mesh) if path is not None]


def plan(paths: Sequence[Path], settings: Settings) -> list[Job]:
    inputs = find_inputs(paths, settings)
    if settings.scheduler is not None and not any(is_store(one.path) or one.slices for one in inputs):
        raise ValueError("--scheduler applies only to a Zarr image or a stack")
    jobs = [
        Job(
            one,
            hints,
            mask,
            _overlay_path(mask) if settings.overlay else None,
            settings.mesh and tagged(settings.mesh, f"_{one.name}" if len(inputs) > 1 else ""),
        )
        for one, hints, mask in zip(
            inputs, find_hints(inputs, settings.hints), _mask_paths(inputs, settings), strict=True
        )
    ]
    _check_outputs(jobs, settings)
    return jobs


def _mask_paths(inputs: Sequence[Input], settings: Settings) -> list[Path]:
    target, suffix = Path(settings.output), settings.suffix and f".{settings.suffix}"
    is_one_file = len({one.path for one in inputs}) == 1
    if is_store(target):
        is_folder, target = False, target / "mask" if target.name == "labels" else target
    else:
        names_file = bool(suffix_of(target) or (is_one_file and target.suffix[1:].isalpha()))
        is_folder = target.is_dir() or settings.output.endswith(("/", os.sep))
        is_folder |= not (names_file or target.exists())
    if is_folder:
        return [
            target / f"{one.name}{suffix or ('.tif' if one.slices else mask_suffix(one.path))}"
            for one in inputs
        ]
    if not is_one_file:
        raise ValueError(
            f"{target}: there are {len(inputs)} inputs, so the output must be a folder "
            "(for the slices of one volume, pass --stack Z, or give a DICOM series as its folder)"
        )
    if suffix not in (None, suffix_of(target)):
        raise ValueError(f"{target}: its suffix contradicts --format")
    return [tagged(target, one.tag) for one in inputs]


def tagged(path: Path, tag: str) -> Path:
    """With `tag` before its suffix."""
    end = len(path.name) - len(suffix_of(path) or path.suffix)
    return path.with_name(path.name[:end] + tag + path.name[end:])


def _overlay_path(mask: Path) -> Path:
    """Beside the mask, or beside the store that holds it."""
    folder = next(parent for parent in mask.parents if not is_store(parent))
    return folder / f"{stem_of(mask)}.overlay.png"


def _check_outputs(jobs: Sequence[Job], settings: Settings) -> None:
    read = {settings.fit, *(path for job in jobs for path in _paths_read(job))}
    identities = {_identity(path) for path in read if path and path.exists()}
    written = [(path, str(job.input)) for job in jobs for path in (*job.outputs, *companions(job.mask))]
    written += [(path, option) for option, path in settings.shared_outputs.items()]
    writers: dict[str, str] = {}
    for job in jobs:
        if mask_format(job.mask) is ZARR:
            ZARR.load().check_target(job.mask, [job.input.path, *job.hints.values()])
    for path, writer in written:
        if path.exists() and _identity(path) in identities:
            raise ValueError(f"{path}: it is an input, and is never overwritten; choose another output")
        # Some file systems ignore case.
        if (name := os.path.realpath(path).casefold()) in writers:
            raise ValueError(f"{path}: both {writers[name]} and {writer} would be saved under this name")
        writers[name] = writer
    for path in (*(path for job in jobs for path in job.outputs), *settings.shared_outputs.values()):
        check_free(path, settings.may_replace)


def _paths_read(job: Job) -> Iterator[Path]:
    for path in (job.input.path, *job.input.slices, *job.hints.values()):
        yield from (path, *companions(path))
    for hint in job.hints.values():
        if hint.is_dir() and not is_store(hint):
            yield from visible_files(hint)


def _identity(path: Path) -> tuple[int, int]:
    """The same for every link to a file."""
    status = path.stat()
    return status.st_dev, status.st_ino
