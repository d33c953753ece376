"""Which module reads and writes which file."""

import importlib
import importlib.util
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    suffixes: tuple[str, ...]
    mask_suffix: str | None = None
    """Set if the format cannot hold a mask: the suffix of one that can."""

    def load(self) -> ModuleType:
        """The module, with its ``read(path, max_pixels)`` and ``write(path, mask, geometry)``."""
        try:
            return importlib.import_module(f"{__package__}.{self.module}")
        except ModuleNotFoundError as error:
            if error.name not in ("nibabel", "pydicom"):
                raise
            raise ImportError(f"{self.name} needs {error.name}: pip install 'gpuseg[medical]'") from None


DICOM = Format("DICOM", "dicom", (".dcm", ".dicom", ".ima"), mask_suffix=".nii.gz")
FORMATS = (
    Format("PNG", "pictures", (".png",)),
    Format("BMP", "pictures", (".bmp",)),
    Format("JPEG", "pictures", (".jpg", ".jpeg", ".jpe", ".jfif"), mask_suffix=".png"),
    Format("TIFF", "tiff", (".ome.tif", ".ome.tiff", ".tif", ".tiff")),
    Format("NPY", "npy", (".npy",)),
    Format("NIfTI", "nifti", (".nii", ".nii.gz")),
    DICOM,
)
_BY_SUFFIX = {suffix: found for found in FORMATS for suffix in found.suffixes}
MASK_SUFFIXES = tuple(suffix for suffix, found in _BY_SUFFIX.items() if found.mask_suffix is None)


def suffix_of(path: Path) -> str:
    """The whole suffix in lower case, such as ``".nii.gz"``, or ``""`` if it is of no known format."""
    return next((suffix for suffix in _BY_SUFFIX if path.name.lower().endswith(suffix)), "")


def stem_of(path: Path) -> str:
    name = path.resolve().name if path.name in ("", "..") else path.name
    return name[: len(name) - len(suffix_of(path))]


def input_format(path: Path) -> Format:
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file or folder")
    if path.is_dir() or _is_unmarked_dicom(path):
        return DICOM
    if not (suffix := suffix_of(path)):
        raise ValueError(f"{path}: not in a format that can be read ({', '.join(f.name for f in FORMATS)})")
    return _BY_SUFFIX[suffix]


def mask_format(path: Path) -> Format:
    if (suffix := suffix_of(path)) in MASK_SUFFIXES:
        return _BY_SUFFIX[suffix]
    lossy = suffix and _BY_SUFFIX[suffix].name == "JPEG"
    cause = "JPEG is lossy, and would change the mask" if lossy else "a mask cannot be saved in this format"
    raise ValueError(f"{path}: {cause}; use one of {', '.join(MASK_SUFFIXES)}")


def mask_suffix(path: Path) -> str:
    """The suffix of the format that best holds a mask of this input."""
    suffix = suffix_of(path)
    return (_BY_SUFFIX[suffix] if suffix and not path.is_dir() else DICOM).mask_suffix or suffix


def find_images(folder: str | PathLike[str]) -> list[Path]:
    """List the images in a folder, by name. Subfolders and hidden files are left out.

    Returns
    -------
    list of Path
        Each can be passed to `read`. A folder of DICOM files is one image: the folder itself.
    """
    files = visible_files(Path(folder))
    if any(suffix_of(path) in DICOM.suffixes or _is_unmarked_dicom(path) for path in files):
        return [Path(folder)]
    return [path for path in files if suffix_of(path)]


def visible_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))


def _is_unmarked_dicom(path: Path) -> bool:
    """Scanners often name their files without a suffix."""
    return not suffix_of(path) and bool(importlib.util.find_spec("pydicom")) and DICOM.load().is_dicom(path)
