"""Reading images and hints from files, and writing masks that overlay them."""

from .folders import find_images
from .hints import read_mask, read_region_seeds, read_seeds
from .image import Geometry, Image
from .meshes import write_mesh
from .reading import find_positions, read
from .request import MAX_PIXELS
from .stacks import read_stack
from .writing import write_labels, write_mask

__all__ = [
    "MAX_PIXELS",
    "Geometry",
    "Image",
    "find_images",
    "find_positions",
    "read",
    "read_mask",
    "read_region_seeds",
    "read_seeds",
    "read_stack",
    "write_labels",
    "write_mask",
    "write_mesh",
]
