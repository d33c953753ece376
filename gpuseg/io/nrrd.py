"""NRRD, through pynrrd. ITK's reader would drop the unit of length."""

import re
from pathlib import Path
from typing import Any

import nrrd  # type: ignore[import-untyped]
import numpy as np

from ..backends.protocol import HostArray
from .axes import UNKNOWN, Stored, transposed
from .image import Geometry
from .placement import LPS, affine_in_mm, placed
from .request import Request
from .units import in_one_unit

_SPACES = {
    **dict.fromkeys(["right-anterior-superior", "ras"], np.eye(4)),
    **dict.fromkeys(["left-anterior-superior", "las"], np.diag([-1.0, 1, 1, 1])),
}
"""Any other is taken as left-posterior-superior, as ITK takes it."""
_KINDS = {"domain": UNKNOWN, "space": UNKNOWN, "none": UNKNOWN, "???": UNKNOWN, "time": "T", "list": "T"}
"""Any other kind of axis holds channels."""
_SHARED = ("space", "space dimension", "space origin", "space units")
_BY_AXIS = ("space directions", "spacings", "units", "axis mins", "centerings")


def read(path: Path, request: Request) -> Stored:
    with path.open("rb") as file:
        # pynrrd drops what is not ASCII, which would make metres of micrometres.
        header = nrrd.read_header(re.sub(rb"\xc2?\xb5|\xce\xbc", b"u", line) for line in file)
        request.check_size(header["sizes"])
        pixels = nrrd.read_data(header, file, str(path), index_order="C")
    axes = _axis_names(header)
    has_alpha = "RGBA-color" in header.get("kinds", ())
    return Stored(
        pixels,
        _geometry(header, axes),
        alpha=axes[::-1].index("C") if has_alpha else None,
        note=header.get("gpuseg"),
    )


def _axis_names(header: Any) -> str:
    """In the header's order, the fastest first. The first three that may be space are X, Y and Z."""
    kinds = header.get("kinds", ["none"] * header["dimension"])
    names = [_KINDS.get(kind, "C") for kind in kinds]
    if kinds[0] == "list":  # One that varies fastest is a vector at each voxel.
        names[0] = "C"
    if "space directions" in header:
        spatial = np.isfinite(header["space directions"]).all(axis=1)
    else:
        spatial = np.array(names) == UNKNOWN
    is_bare = not {"kinds", "space directions", "spacings"} & set(header)
    if is_bare or spatial.sum() < 2:
        return UNKNOWN * len(names)
    for index, name in zip(np.flatnonzero(spatial), "XYZT", strict=False):
        names[index] = name
    return "".join(names)


def _geometry(header: Any, axes: str) -> Geometry:
    spatial = [axes.index(axis) for axis in "XYZ" if axis in axes]
    kept = {name: header[name] for name in _SHARED if name in header}
    kept |= {name: [header[name][index] for index in spatial] for name in _BY_AXIS if name in header}
    if "space directions" not in kept:
        sizes, units = kept.get("spacings", []), kept.get("units", [""] * len(spatial))
        lengths = dict(zip("XYZ", zip(np.abs(sizes), units, strict=False), strict=False))
        return Geometry(axes[::-1], *in_one_unit(lengths), native={"nrrd": kept})
    directions = np.transpose(kept["space directions"])[:3]
    affine = np.eye(4)
    affine[: len(directions), : len(spatial)] = directions
    affine[: len(directions), 3] = header.get("space origin", np.zeros(3))[: len(directions)]
    if directions.shape == (3, 2):
        normal = np.cross(*directions.T)
        affine[:3, 2] = normal / np.linalg.norm(normal)
    unit = in_one_unit({"X": (1, header.get("space units", ["mm"])[0] or "mm")})[1]
    to_file = _SPACES.get(header.get("space", "").lower().removesuffix("-time"), LPS)
    return placed(axes[::-1], affine, unit, to_file, native={"nrrd": kept})


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    voxels, axes = transposed(labels, geometry.axes, "XYZT")
    header = dict(geometry.native.get("nrrd") or _placement(geometry))
    count = max(
        (len(header[name]) for name in _BY_AXIS if name in header), default=len(geometry.spatial_axes)
    )
    if count == 3 and "Z" not in axes:
        voxels = np.expand_dims(voxels, 2)
    header["kinds"] = ["domain"] * count + ["time"] * ("T" in axes)
    if "T" in axes:
        nowhere = np.full(len(header.get("space directions", [[]])[0]), np.nan)
        blanks = {"space directions": nowhere, "units": "", "centerings": "???"}
        header |= {name: [*header[name], blanks.get(name, np.nan)] for name in _BY_AXIS if name in header}
    nrrd.write(str(path), voxels, header | ({"gpuseg": note} if note else {}), compression_level=1)


def _placement(geometry: Geometry) -> dict[str, Any]:
    count = 2 if geometry.affine is None and "Z" not in geometry.axes else 3
    affine = LPS @ affine_in_mm(geometry, as_in_itk=True)
    space = {"space": "left-posterior-superior"} if count == 3 else {"space dimension": 2}
    return space | {"space directions": list(affine[:count, :count].T), "space origin": affine[:count, 3]}
