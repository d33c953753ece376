"""Writing files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..backends import select_backend
from ..image.arrays import readable
from .formats import mask_format, suffix_of
from .image import Geometry


def write_mask(
    path: str | PathLike[str], mask: Any, geometry: Geometry | None = None, *, overwrite: bool = False
) -> None:
    """Save a mask so that it overlays its image.

    The object is 255 in PNG, BMP and TIFF, 1 in NIfTI and True in NPY.

    Parameters
    ----------
    path : path
        Its suffix chooses the format. Missing folders are made.
    mask : array of bool
    geometry : Geometry, optional
        That of the image. By default the axes are ``"YX"`` or ``"ZYX"``, with no spacing.
    overwrite : bool
        Replace a file that is there.

    Raises
    ------
    FileExistsError
        If `path` exists, unless `overwrite` is set.
    ValueError
        If the format is lossy or cannot hold the mask.
    """
    path, mask = Path(path), readable(mask, "mask", select_backend("numpy")) != 0
    geometry = geometry or Geometry("ZYX" if mask.ndim > 2 else "YX")
    if mask.ndim != len(geometry.axes):
        raise ValueError(f"mask has shape {mask.shape}, but its geometry has the axes {geometry.axes}")
    check_holds(path, geometry)
    with replacing(path, overwrite) as draft:
        mask_format(path).load().write(draft, mask, geometry)


def check_holds(path: Path, geometry: Geometry) -> None:
    """Refuse a format that cannot hold a mask of this geometry."""
    found = mask_format(path)
    if found.module == "pictures" and len(geometry.axes) > 2:
        raise ValueError(
            f"{path}: {found.name} cannot hold the axes {geometry.axes}; use .tif, .nii.gz or .npy"
        )
    found.load()


def check_free(path: Path, overwrite: bool) -> None:
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(f"{path}: it exists already; pass --force to replace it")


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """Give a temporary path to write to, and rename it to `path` if all goes well."""
    check_free(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A folder rather than a file, so that the draft is made with the user's usual permissions.
    with TemporaryDirectory(prefix=".gpuseg-", dir=path.parent) as folder:
        draft = Path(folder, f"draft{suffix_of(path)}")
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        check_free(path, overwrite)
        draft.replace(path)
