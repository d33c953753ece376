"""Reading an image of any format."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ..image.layout import ChannelAxis
from .axes import Stored, arrange
from .choices import choose
from .formats import TIFF, Format, input_format
from .image import Image
from .request import MAX_PIXELS, Request


def read(
    path: str | PathLike[str],
    *,
    axes: str | None = None,
    channel_axis: ChannelAxis = "auto",
    position: int | str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Image:
    """Read an image with its geometry.

    Parameters
    ----------
    path : path
        A file in a format that ``gpuseg info`` lists, a Zarr store, or a folder with one DICOM series.
    axes : str, optional
        A letter for each axis of the file's array, such as ``"TYX"``, in place of what the file says.
    channel_axis : int, None or "auto"
        The axis of the file's array that holds channels, in place of what the file says.
    position : int or str, optional
        Which of a TIFF's several images or an HDF5 file's datasets, by its index or its name.
    max_pixels : int
        A file that declares more, counting each channel and frame, is refused before it is decoded.
        Zarr is read lazily, and has no limit.

    Returns
    -------
    Image

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or too large. The message names the file and the cause.
    """
    stored = decode(Path(path), Request(max_pixels, position))
    with blaming(path):
        return arrange(stored, axes, channel_axis)


def find_positions(path: str | PathLike[str]) -> list[str]:
    """Name each of a TIFF's separate images, such as a microscope's positions. Thumbnails are left out.

    Returns
    -------
    list of str
        A name is empty if the file gives none. A file of another format has one.
    """
    if (found := input_format(Path(path))) is not TIFF:
        return [""]
    with _decoding(Path(path), found):
        return found.load().position_names(path)


def decode(path: Path, request: Request) -> Stored:
    found = input_format(path)
    reader = found.load()
    with _decoding(path, found):
        if request.position is not None and found.name not in ("TIFF", "HDF5"):
            choose(request.position, [""], "position")
        return reader.read(path, request)


@contextmanager
def blaming(subject: str | PathLike[str]) -> Iterator[None]:
    """Put the name of a file or a frame before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        if str(error).startswith(f"{subject}:"):
            raise
        raise ValueError(f"{subject}: {error}") from error


@contextmanager
def _decoding(path: Path, found: Format) -> Iterator[None]:
    with blaming(path):
        try:
            yield
        except (MemoryError, ValueError):
            raise
        except Exception as error:  # Each decoder has exceptions of its own.
            raise ValueError(
                f"it cannot be read as {found.name} ({str(error) or 'it ends too soon'})"
            ) from error
