"""Reading images and hints from files, and writing masks that overlay them."""

from .formats import find_images
from .hints import read_mask, read_seeds
from .image import Geometry, Image
from .limits import MAX_PIXELS
from .reading import read
from .writing import write_mask

__all__ = ["MAX_PIXELS", "Geometry", "Image", "find_images", "read", "read_mask", "read_seeds", "write_mask"]
