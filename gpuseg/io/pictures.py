"""PNG, BMP, PGM, JPEG, WebP and GIF, through Pillow and libpng."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import PIL.Image
from PIL.ExifTags import Base
from PIL.ImageSequence import Iterator
from PIL.PngImagePlugin import PngInfo

from ..backends.protocol import HostArray
from .axes import RGB, Stored
from .drafts import replacing
from .filing import upright
from .image import Filing, Geometry
from .request import Request

_FORMATS = ["PNG", "JPEG", "BMP", "PPM", "WEBP", "GIF"]


def read(path: Path, request: Request) -> Stored:
    with _open(path) as picture:
        # A camera's JPEG may hold a preview as a second frame.
        frames = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        request.check_size((frames, *picture.size, len(picture.getbands())))
        if frames > 1:
            pixels, axes = (
                np.stack([np.asarray(frame.convert("RGBA")) for frame in Iterator(picture)]),
                "TYXC",
            )
        else:
            pixels = _pixels(picture, path)
            axes = "YXC"[: pixels.ndim]
        orientation = picture.getexif().get(Base.Orientation, 1)
        has_indices = request.is_hint and picture.mode == "P" and frames == 1
        channels = pixels.shape[-1] if "C" in axes else 1
        return Stored(
            upright(pixels, axes, orientation),
            Geometry(axes, filing=Filing(orientation, turned=True)),
            alpha=pixels.ndim - 1 if channels in (2, 4) else None,
            lossy=_is_lossy(picture, path),
            indices=upright(np.asarray(picture), axes, orientation) if has_indices else None,
            channel_names=RGB if channels > 2 else (),
            note=picture.info.get("gpuseg"),
        )


def _open(path: Path) -> PIL.Image.Image:
    """Read the header. Pillow's fixed limit on size is lifted, since the caller has its own."""
    limit, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, None
    try:
        return PIL.Image.open(path, formats=_FORMATS)
    finally:
        PIL.Image.MAX_IMAGE_PIXELS = limit


def _pixels(picture: Any, path: Path) -> HostArray:
    if picture.format == "PNG":
        # Pillow would drop 16-bit colour to 8 bits.
        return imagecodecs.png_decode(path.read_bytes())
    if picture.format == "PPM" and picture.mode in ("L", "I"):
        return _unstretched(picture)
    if picture.mode in ("L", "RGB", "RGBA") and "transparency" not in picture.info:
        return np.asarray(picture)
    return np.asarray(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))


def _unstretched(picture: Any) -> HostArray:
    """A PGM's own values. Pillow stretches them so that the declared greatest fills the type."""
    decoder, _, _, arguments = picture.tile[0]
    kind = np.iinfo(np.uint8 if picture.mode == "L" else np.uint16)
    greatest = kind.max if decoder == "raw" else arguments[-1]
    return (np.asarray(picture) * (greatest / kind.max)).round().astype(kind.dtype)


def _is_lossy(picture: PIL.Image.Image, path: Path) -> bool:
    if picture.format == "WEBP":
        return b"VP8L" not in path.read_bytes()
    return picture.format in ("JPEG", "MPO")


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    exif, text = PIL.Image.Exif(), PngInfo()
    if geometry.filing.orientation not in (None, 1):
        exif[Base.Orientation] = geometry.filing.orientation
    if note:
        text.add_text("gpuseg", note)
    rows = labels.T if geometry.axes == "XY" else labels
    PIL.Image.fromarray(rows).save(path, exif=exif or None, pnginfo=text)


def save_picture(path: Path, colours: HostArray, *, overwrite: bool) -> None:
    with replacing(path, overwrite) as draft:
        PIL.Image.fromarray(colours).save(draft, "PNG")
