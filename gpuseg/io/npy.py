"""NumPy's own format, never through pickle."""

from pathlib import Path

import numpy as np

from ..backends.protocol import HostArray
from .axes import UNKNOWN, Stored
from .image import Geometry
from .request import Request


def read(path: Path, request: Request) -> Stored:
    # A map reads only the header, and refuses Python objects.
    mapped = np.lib.format.open_memmap(path, "r")
    request.check_size(mapped.shape)
    return Stored(np.array(mapped), Geometry(UNKNOWN * mapped.ndim))


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    np.save(path, labels)
