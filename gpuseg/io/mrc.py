"""MRC, through mrcfile."""

from pathlib import Path

import mrcfile
import numpy as np

from ..backends.protocol import HostArray
from .axes import Stored, transposed
from .image import Geometry
from .placement import steps_of
from .request import Request
from .units import MILLIMETRES

_PLACE = (
    "mx",
    "my",
    "mz",
    "cella",
    "cellb",
    "mapc",
    "mapr",
    "maps",
    "nxstart",
    "nystart",
    "nzstart",
    "origin",
)
_IMOD_STAMP = 1146047817


def read(path: Path, request: Request) -> Stored:
    with mrcfile.mmap(path) as file:
        request.check_size(file.data.shape)
        pixels, header = np.array(file.data), file.header.copy()
    # IMOD's bytes are unsigned unless a flag after its stamp says otherwise.
    stamp, flags = np.frombuffer(header.tobytes(), header.mode.dtype, 2, offset=152)
    if pixels.dtype == np.int8 and stamp == _IMOD_STAMP and not flags & 1:
        pixels = pixels.view(np.uint8)
    order = [int(header[name]) for name in ("maps", "mapr", "mapc")]
    axes = "".join(" XYZ"[axis] for axis in order) if sorted(order) == [1, 2, 3] else "ZYX"
    steps = {
        axis: float(f"{header.cella[axis.lower()] / count:.7g}")
        for axis in "XYZ"
        if (count := header[f"m{axis.lower()}"]) and header.cella[axis.lower()]
    }
    starts = dict(zip(axes, (header.nzstart, header.nystart, header.nxstart), strict=True))
    # As in ChimeraX, the first indices place the map only if it has no origin.
    origin = {axis: float(header.origin[axis.lower()]) for axis in "XYZ"}
    if not any(origin.values()):
        origin = {axis: float(starts[axis] * steps.get(axis, 1)) for axis in "XYZ"}
    geometry = Geometry("ZYX", steps, "Å" if steps else None, origin=origin, native={"mrc": (header, axes)})
    if pixels.ndim > 3:
        raise ValueError(f"it is a stack of {len(pixels)} volumes; save each to its own file")
    return Stored(transposed(pixels.reshape(-1, *pixels.shape[-2:]), axes, "ZYX")[0], geometry)


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    voxels = transposed(labels, geometry.axes, "TZYX")[0]
    source, order = geometry.native.get("mrc", (None, "ZYX"))
    voxels = transposed(voxels.reshape(-1, *voxels.shape[-2:]), "ZYX", order)[0]
    if len(voxels) == 1 and (source is None or source.ispg == 0):
        voxels = voxels[0]
    # Readers disagree on the sign of a byte, and the format has no wider integer than 16 bits.
    greatest = voxels.max()
    kind = np.int8 if greatest < 2**7 else np.uint16 if greatest < 2**16 else np.float32
    with mrcfile.new(path, np.ascontiguousarray(voxels, kind)) as file:
        if source is not None:
            for name in _PLACE:
                file.header[name] = source[name]
        elif geometry.unit:
            scale = MILLIMETRES[geometry.unit] / MILLIMETRES["Å"]
            file.voxel_size = tuple(step * scale for step in steps_of(geometry).values())
            file.header.origin = tuple(geometry.origin.get(axis, 0) * scale for axis in "XYZ")
