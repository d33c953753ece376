"""From the paths on the command line to the images that they name, and their hints."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from ..io import find_images, find_positions
from ..io.folders import visible_files
from ..io.formats import DICOM, TIFF, companions, is_store, stem_of, suffix_of
from ..io.stacks import numbered_files
from .settings import Settings


@dataclass(frozen=True)
class Input:
    path: Path
    slices: tuple[Path, ...] = ()
    """The files of a stack, whose folder is `path`."""
    position: int | str | None = None
    is_one_of_several: bool = False
    """Whether the file's other positions are segmented too."""

    def __str__(self) -> str:
        return f"{self.path} position {self.position}" if self.is_one_of_several else str(self.path)

    @property
    def identity(self) -> dict[str, Any]:
        """As reports give it."""
        return {"input": str(self.path)} | ({} if self.position is None else {"position": self.position})

    @property
    def name(self) -> str:
        """What its outputs are named after."""
        return stem_of(self.path) + self.tag

    @property
    def tag(self) -> str:
        return f"_p{self.position}" if self.is_one_of_several else ""


def find_inputs(paths: Sequence[Path], settings: Settings) -> list[Input]:
    if settings.stack is None:
        found = [Input(image) for path in paths for image in _images(path)]
    elif all(path.is_dir() for path in paths):
        found = [_stack(path) for path in paths]
    elif len(paths) > 1 and not any(path.is_dir() for path in paths):
        found = [Input(Path(os.path.commonpath([path.absolute().parent for path in paths])), tuple(paths))]
    else:
        raise ValueError("--stack takes folders of numbered files, or the several files of one stack")
    return [part for whole in found for part in _positions(whole, settings.position)]


def find_hints(inputs: Sequence[Input], hints: Mapping[str, Path]) -> list[dict[str, Path]]:
    """For each input, the path of each kind of hint."""
    folders = {name: _by_stem(path) for name, path in hints.items()}
    return [{name: _hint_for(one, path, folders[name]) for name, path in hints.items()} for one in inputs]


def _images(path: Path) -> list[Path]:
    if not path.is_dir() or is_store(path):
        return [path]
    images = find_images(path)
    if not images:
        raise ValueError(
            f"{path}: no image in a format that 'gpuseg info' says works is directly in this folder"
        )
    # In a DICOM series, a file of no known suffix may well be a slice.
    slices = [file for file in visible_files(path) if suffix_of(file) in ("", *DICOM.suffixes)]
    _tell_skipped(path, slices if images == [path] else images)
    return images


def _stack(folder: Path) -> Input:
    files = numbered_files(folder)
    _tell_skipped(folder, files)
    return Input(folder, tuple(files))


def _tell_skipped(folder: Path, taken: Sequence[Path]) -> None:
    used = {*taken, *(half for file in taken for half in companions(file))}
    if others := [file for file in visible_files(folder) if file not in used]:
        click.echo(f"{folder}: skipping {len(others)} of its files, such as {others[0].name}", err=True)


def _positions(whole: Input, chosen: str | None) -> Iterator[Input]:
    count, first = 1, (*whole.slices, whole.path)[0]
    if chosen is None and suffix_of(first) in TIFF.suffixes:
        # A file that cannot be opened is reported in its turn.
        with suppress(ValueError, OSError):
            count = len(find_positions(first))
    if count == 1:
        yield replace(whole, position=int(chosen) if chosen and chosen.isdecimal() else chosen)
    else:
        yield from (replace(whole, position=index, is_one_of_several=True) for index in range(count))


def _by_stem(hint: Path) -> dict[str, list[Path]] | None:
    """The files and subfolders in a folder of hints. None if `hint` is one image."""
    if not hint.exists():
        raise FileNotFoundError(f"{hint}: no such file or folder")
    if not hint.is_dir() or is_store(hint) or (files := find_images(hint)) == [hint]:
        return None
    stems: dict[str, list[Path]] = {}
    for file in files:
        stems.setdefault(stem_of(file), []).append(file)
    return {stem_of(path): [path] for path in hint.iterdir() if path.is_dir()} | stems


def _hint_for(one: Input, hint: Path, files: Mapping[str, list[Path]] | None) -> Path:
    matches = [hint] if files is None else files.get(one.name) or files.get(stem_of(one.path), [])
    if one.slices and not matches and sum(map(len, (files or {}).values())) >= len(one.slices):
        return hint
    if len(matches) != 1:
        raise ValueError(f"{hint}: it must hold one image named {one.name}, and holds {len(matches)}")
    return matches[0]
