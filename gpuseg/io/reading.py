"""Reading an image of any format."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ..image.layout import ChannelAxis
from .axes import Stored, arrange
from .formats import input_format
from .image import Image
from .limits import MAX_PIXELS


def read(
    path: str | PathLike[str],
    *,
    axes: str | None = None,
    channel_axis: ChannelAxis = "auto",
    max_pixels: int = MAX_PIXELS,
) -> Image:
    """Read an image with its geometry.

    Parameters
    ----------
    path : path
        A PNG, JPEG, BMP, TIFF, NPY, NIfTI or DICOM file, or a folder that holds one DICOM series.
    axes : str, optional
        A letter for each axis of the file's array, such as ``"TYX"``, in place of what the file says.
    channel_axis : int, None or "auto"
        The axis of the file's array that holds channels, in place of what the file says.
    max_pixels : int
        A file that declares more, counting each channel and frame, is refused before it is decoded.

    Returns
    -------
    Image

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or too large. The message names the file and the cause.
    """
    stored = decode(Path(path), max_pixels)
    with blaming(path):
        return arrange(stored, axes, channel_axis)


def decode(path: Path, max_pixels: int) -> Stored:
    found = input_format(path)
    reader = found.load()
    with blaming(path):
        try:
            return reader.read(path, max_pixels)
        except (MemoryError, ValueError):
            raise
        except Exception as error:  # Each decoder has exceptions of its own.
            raise ValueError(f"it cannot be read as {found.name} ({error})") from error


@contextmanager
def blaming(path: str | PathLike[str]) -> Iterator[None]:
    """Put a file's name before the message of a ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
