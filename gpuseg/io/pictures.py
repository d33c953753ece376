"""PNG, JPEG and BMP, through Pillow and libpng."""

from collections.abc import Callable
from pathlib import Path

import imagecodecs
import numpy as np
import PIL.ExifTags
import PIL.Image

from ..backends.protocol import HostArray
from .axes import Stored
from .image import Geometry
from .limits import check_size
from .writing import replacing

_TURN_UPRIGHT: dict[int, Callable[[HostArray], HostArray]] = {
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}
"""By EXIF orientation. Pillow's own `exif_transpose` cannot hold 16-bit colour."""


def read(path: Path, max_pixels: int) -> Stored:
    with _open(path) as picture:
        check_size((*picture.size, len(picture.getbands())), max_pixels)
        if picture.format != "PNG":
            plain = picture.mode in ("L", "RGB", "RGBA")
            pixels = np.asarray(picture if plain else picture.convert("RGB"))
        elif getattr(picture, "is_animated", False):
            raise ValueError("it is an animated PNG; save its frames as a TIFF or as a file each")
        else:
            # Pillow would drop 16-bit colour to 8 bits.
            pixels = imagecodecs.png_decode(path.read_bytes())
        turn = _TURN_UPRIGHT.get(picture.getexif().get(PIL.ExifTags.Base.Orientation, 1), np.asarray)
        lossy = picture.format not in ("PNG", "BMP")
    has_alpha = pixels.ndim == 3 and pixels.shape[2] in (2, 4)
    return Stored(turn(pixels), Geometry("YXC"[: pixels.ndim]), alpha=2 if has_alpha else None, lossy=lossy)


def _open(path: Path) -> PIL.Image.Image:
    """Read the header. Pillow's fixed limit on size is lifted, since the caller has its own."""
    limit, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, None
    try:
        return PIL.Image.open(path, formats=["PNG", "JPEG", "BMP"])
    finally:
        PIL.Image.MAX_IMAGE_PIXELS = limit


def write(path: Path, mask: HostArray, geometry: Geometry) -> None:
    rows = mask.T if geometry.axes == "XY" else mask
    PIL.Image.fromarray(rows * np.uint8(255)).save(path)


def save_picture(path: Path, colours: HostArray, *, overwrite: bool) -> None:
    with replacing(path, overwrite) as draft:
        PIL.Image.fromarray(colours).save(draft, "PNG")
