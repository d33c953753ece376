"""Writing files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .formats import stem_of, suffix_of


def check_free(path: Path, overwrite: bool) -> None:
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(f"{path}: it exists already; pass --force to replace it")


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """Give a temporary path to write to, and rename it to `path` if all goes well.

    Files that are written beside it, such as the pixels that go with a header, are moved first.
    """
    check_free(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A folder rather than a file, so that the draft is made with the user's usual permissions.
    with TemporaryDirectory(prefix=".gpuseg-", dir=path.parent) as folder:
        # Libraries go by the suffix. Only nibabel knows it in upper case, and then names the pixels so too.
        keeps_case = suffix_of(path) in ("", ".hdr", ".img")
        draft = Path(folder, path.name if keeps_case else stem_of(path) + suffix_of(path))
        yield draft
        moves = {file: path.with_name(file.name) for file in Path(folder).iterdir() if file != draft}
        moves[draft] = path
        for file, target in moves.items():
            with file.open("rb+") as written:
                os.fsync(written.fileno())
            check_free(target, overwrite)
        for file, target in moves.items():
            file.replace(target)
