"""NumPy's own format, never through pickle."""

from pathlib import Path

import numpy as np

from ..backends.protocol import HostArray
from .axes import UNKNOWN, Stored
from .image import Geometry
from .limits import check_size


def read(path: Path, max_pixels: int) -> Stored:
    # A map reads only the header, and refuses Python objects.
    mapped = np.lib.format.open_memmap(path, "r")
    check_size(mapped.shape, max_pixels)
    return Stored(np.array(mapped), Geometry(UNKNOWN * mapped.ndim))


def write(path: Path, mask: HostArray, geometry: Geometry) -> None:
    np.save(path, mask)
