"""Pairing each input with its hints and outputs, and refusing a plan that could lose a file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from ..io import find_images
from ..io.formats import DICOM, mask_format, mask_suffix, stem_of, suffix_of, visible_files
from ..io.writing import check_free


@dataclass(frozen=True)
class Job:
    source: Path
    hints: Mapping[str, Path]
    mask: Path
    overlay: Path | None

    @property
    def outputs(self) -> list[Path]:
        return [self.mask] if self.overlay is None else [self.mask, self.overlay]


def plan(
    inputs: Sequence[Path],
    output: str,
    hints: Mapping[str, Path],
    *,
    suffix: str | None,
    overlay: bool,
    force: bool,
) -> list[Job]:
    sources = [source for path in inputs for source in _sources(path)]
    hint_files = {name: _by_stem(path) for name, path in hints.items()}
    jobs = [
        Job(
            source,
            {name: _hint_for(source, path, hint_files[name]) for name, path in hints.items()},
            mask,
            mask.with_name(f"{stem_of(mask)}.overlay.png") if overlay else None,
        )
        for source, mask in zip(sources, _mask_paths(sources, output, suffix), strict=True)
    ]
    _check_outputs(jobs, force)
    return jobs


def _sources(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    images = find_images(path)
    if not images:
        raise ValueError(
            f"{path}: no image in a format that 'gpuseg info' says works is directly in this folder"
        )
    # In a DICOM series, a file of no known suffix may well be a slice.
    taken = ("", *DICOM.suffixes) if images == [path] else set(map(suffix_of, images))
    if others := [file for file in visible_files(path) if suffix_of(file) not in taken]:
        click.echo(f"{path}: skipping {len(others)} of other formats, such as {others[0].name}", err=True)
    return images


def _by_stem(hint: Path) -> dict[str, list[Path]] | None:
    """The files in a folder of hints. None if `hint` is one image."""
    if not hint.exists():
        raise FileNotFoundError(f"{hint}: no such file or folder")
    if not hint.is_dir() or (files := find_images(hint)) == [hint]:
        return None
    stems: dict[str, list[Path]] = {}
    for file in files:
        stems.setdefault(stem_of(file), []).append(file)
    return stems


def _hint_for(source: Path, hint: Path, files: Mapping[str, list[Path]] | None) -> Path:
    matches = [hint] if files is None else files.get(stem_of(source), [])
    if len(matches) != 1:
        raise ValueError(f"{hint}: it must hold one image named {stem_of(source)}, and holds {len(matches)}")
    return matches[0]


def _mask_paths(sources: Sequence[Path], output: str, suffix: str | None) -> list[Path]:
    target = Path(output)
    names_file = bool(suffix_of(target) or (len(sources) == 1 and target.suffix[1:].isalpha()))
    if target.is_dir() or output.endswith(("/", os.sep)) or not (names_file or target.exists()):
        return [target / f"{stem_of(source)}{suffix or mask_suffix(source)}" for source in sources]
    if len(sources) > 1:
        raise ValueError(
            f"{target}: there are {len(sources)} inputs, so the output must be a folder "
            "(for DICOM slices of one volume, give their folder as the input)"
        )
    if suffix not in (None, suffix_of(target)):
        raise ValueError(f"{target}: its suffix contradicts --format")
    return [target]


def _check_outputs(jobs: Sequence[Job], force: bool) -> None:
    inputs = {_identity(path) for job in jobs for path in _files_read(job)}
    writers: dict[str, Job] = {}
    for job in jobs:
        mask_format(job.mask)
        for path in job.outputs:
            if path.exists() and _identity(path) in inputs:
                raise ValueError(f"{path}: it is an input, and is never overwritten; choose another output")
            # Some file systems ignore case.
            if (other := writers.setdefault(str(path).casefold(), job)) is not job:
                raise ValueError(
                    f"{path}: both {other.source} and {job.source} would be saved under this name"
                )
    for job in jobs:
        for path in job.outputs:
            check_free(path, force)


def _files_read(job: Job) -> Iterator[Path]:
    return (path for path in (job.source, *job.hints.values()) if path.exists())


def _identity(path: Path) -> tuple[int, int]:
    """The same for every link to a file."""
    status = path.stat()
    return status.st_dev, status.st_ino
