"""HDF5, through h5py, with the attributes that ilastik and Fiji's plugin write."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ..backends.protocol import HostArray
from .axes import UNKNOWN, Stored, transposed
from .choices import choose, listed
from .image import Geometry
from .request import Request
from .units import MILLIMETRES

_AXIS_FLAGS = {"T": 8, "Z": 2, "Y": 2, "X": 2}
"""VIGRA's, which ilastik reads."""


def read(path: Path, request: Request) -> Stored:
    with h5py.File(path, "r") as file:
        dataset = _dataset(file, request.position)
        request.check_size(dataset.shape)
        sizes = np.ravel(dataset.attrs.get("element_size_um", ())).tolist()
        steps = {axis: size for axis, size in zip("XYZ", sizes[::-1], strict=False) if size > 0}
        axes = _axis_names(dataset)
        geometry = Geometry(axes, steps, "um" if steps else None, native={"hdf5": axes})
        return Stored(dataset[()], geometry, note=dataset.attrs.get("gpuseg"))


def _dataset(file: h5py.File, position: int | str | None) -> Any:
    members: list[str] = []
    file.visit(members.append)
    names = [name for name in members if sum(size > 1 for size in getattr(file[name], "shape", ()) or ()) > 1]
    if not names:
        raise ValueError("it holds no dataset of two or more axes")
    if position is None and len(names) > 1:
        raise ValueError(f"it holds {len(names)} datasets; choose with --dataset from {listed(names)}")
    return file[names[choose(str(position or 0).lstrip("/"), names, "dataset")]]


def _axis_names(dataset: Any) -> str:
    if "axistags" in dataset.attrs:
        names = [axis["key"].upper() for axis in json.loads(dataset.attrs["axistags"])["axes"]]
    else:
        names = [dimension.label.upper() for dimension in dataset.dims]
    is_named = len(set(names)) == dataset.ndim and set("XY") <= set(names) <= set("TZYXC")
    return "".join(names) if is_named else UNKNOWN * dataset.ndim


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    source = geometry.native.get("hdf5", "")
    voxels, axes = transposed(labels, geometry.axes, source if set(geometry.axes) <= set(source) else "TZYX")
    with h5py.File(path, "w") as file:
        dataset = file.create_dataset("mask", data=voxels, compression="gzip")
        for dimension, axis in zip(dataset.dims, axes, strict=True):
            dimension.label = axis.lower()
        tags = [
            {"key": axis.lower(), "typeFlags": _AXIS_FLAGS[axis], "resolution": 0, "description": ""}
            for axis in axes
        ]
        dataset.attrs["axistags"] = json.dumps({"axes": tags})
        if geometry.calibrated:
            scale = MILLIMETRES[geometry.unit or "mm"] / MILLIMETRES["um"]
            dataset.attrs["element_size_um"] = [geometry.steps.get(axis, 1 / scale) * scale for axis in "ZYX"]
        if note:
            dataset.attrs["gpuseg"] = note
