"""Which of a folder's files are images."""

from os import PathLike
from pathlib import Path

from .formats import DICOM, companions, is_dicom, suffix_of


def find_images(folder: str | PathLike[str]) -> list[Path]:
    """List the images in a folder, by name. Subfolders and hidden files are left out.

    Returns
    -------
    list of Path
        Each can be passed to `read`. A DICOM series is one image: the folder itself. DICOM files that
        stand alone, as radiographs do, are listed one by one.
    """
    files = visible_files(Path(folder))
    dicoms = list(filter(is_dicom, files))
    alone = set(DICOM.load().separate_images(dicoms) if dicoms else ())
    if dicoms and not alone:
        return [Path(folder)]
    others = set(files) - set(dicoms)
    halves = {half for file in files if suffix_of(file) == ".hdr" for half in companions(file)}
    return sorted(alone | set(filter(suffix_of, others - halves)))


def visible_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
