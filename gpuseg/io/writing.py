"""Writing masks and label images that overlay their image."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..backends import select_backend
from ..image.arrays import is_chunked, readable
from .drafts import check_free, replacing
from .filing import as_filed
from .formats import NPY, PNG, TIFF, ZARR, mask_format, suffix_of
from .image import Geometry


def write_mask(
    path: str | PathLike[str],
    mask: Any,
    geometry: Geometry | None = None,
    *,
    overwrite: bool = False,
    note: str | None = None,
) -> None:
    """Save a mask so that it overlays its image.

    The object is 255 in pictures and TIFF, True in NPY and 1 in other formats.

    Parameters
    ----------
    path : path
        Its suffix chooses the format. Missing folders are made.
    mask : array of bool
        A Dask array goes to Zarr or TIFF piece by piece.
    geometry : Geometry, optional
        That of the image. By default the axes are ``"YX"`` or ``"ZYX"``, with no spacing.
    overwrite : bool
        Replace a file that is there.
    note : str, optional
        A line of ASCII text to keep in the file's metadata, if its format has a place for one.

    Raises
    ------
    FileExistsError
        If `path` exists, unless `overwrite` is set.
    ValueError
        If the format is lossy or cannot hold the mask.
    """
    found, mask = mask_format(Path(path)), _on_host(mask, "mask") != 0
    _write(Path(path), mask if found is NPY else mask * np.uint8(found.on), geometry, overwrite, note)


def write_labels(
    path: str | PathLike[str],
    labels: Any,
    geometry: Geometry | None = None,
    *,
    overwrite: bool = False,
    note: str | None = None,
) -> None:
    """Save the labels of objects or regions, in the narrowest unsigned type that holds them.

    `labels` are integers from 0. The rest is as in `write_mask`.
    """
    found, labels = mask_format(Path(path)), _on_host(labels, "labels")
    if labels.dtype.kind not in "biu" or (labels.dtype.kind == "i" and labels.min() < 0):
        raise ValueError("labels must be integers from 0")
    if (greatest := int(labels.max())) > found.most_labels:
        raise ValueError(f"{path}: {found.name} cannot hold {greatest:,} labels; use .tif")
    _write(Path(path), labels.astype(np.min_scalar_type(greatest)), geometry, overwrite, note)


def check_holds(path: Path, geometry: Geometry) -> None:
    """Refuse a format that cannot hold a mask of this geometry."""
    found = mask_format(path)
    if found.module == "pictures" and len(geometry.axes) > 2:
        raise ValueError(
            f"{path}: {found.name} cannot hold the axes {geometry.axes}; use .tif, .nii.gz or .npy"
        )
    if found.module == "pictures" and found is not PNG and geometry.filing.orientation not in (None, 1):
        raise ValueError(f"{path}: {found.name} cannot hold the image's orientation tag; use .png or .tif")
    if found.name == "MRC" and len(geometry.axes) > 3:
        raise ValueError(f"{path}: MRC cannot hold the axes {geometry.axes}; use .tif or .h5")
    if suffix_of(path) == ".nhdr" and not path.name.isascii():
        raise ValueError(f"{path}: a NRRD header can name its pixels only in ASCII; use .nrrd")
    found.load()


def _on_host(array: Any, name: str) -> Any:
    return array if is_chunked(array) else readable(array, name, select_backend("numpy"))


def _write(path: Path, labels: Any, geometry: Geometry | None, overwrite: bool, note: str | None) -> None:
    found, geometry = mask_format(path), geometry or Geometry("ZYX" if labels.ndim > 2 else "YX")
    if labels.ndim != len(geometry.axes):
        raise ValueError(f"mask has shape {labels.shape}, but its geometry has the axes {geometry.axes}")
    check_holds(path, geometry)
    if found is not NPY:
        labels = as_filed(labels, geometry, by_number=not found.has_affine)
    if found is ZARR:
        check_free(path, overwrite)
        found.load().write(path, labels, geometry, note)
        return
    with replacing(path, overwrite) as draft:
        found.load().write(draft, labels if found is TIFF else np.asarray(labels), geometry, note)
