"""Which module reads and writes which file."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    suffixes: tuple[str, ...]
    extra: str | None = None
    """The extra that installs its library."""
    mask_suffix: str | None = None
    """Set if the format cannot hold a mask: the suffix of one that can."""
    on: int = 1
    """The object's value in a mask. A viewer of pictures would show 1 as black."""
    most_labels: int = 2**32 - 1
    has_affine: bool = False

    def load(self) -> ModuleType:
        """The module, with its ``read(path, request)`` and ``write(path, labels, geometry, note)``."""
        try:
            return importlib.import_module(f"{__package__}.{self.module}")
        except ModuleNotFoundError as error:
            if self.extra is None:
                raise
            raise ImportError(f"{self.name} needs {error.name}: pip install 'gpuseg[{self.extra}]'") from None


DICOM = Format("DICOM", "dicom", (".dcm", ".dicom", ".ima"), "medical", mask_suffix=".nii.gz")
NPY = Format("NPY", "npy", (".npy",))
PNG = Format("PNG", "pictures", (".png",), on=255, most_labels=2**16 - 1)
TIFF = Format("TIFF", "tiff", (".ome.tif", ".ome.tiff", ".tif", ".tiff"), on=255)
ZARR = Format("Zarr", "zarr", (".ome.zarr", ".zarr"), "dask")
FORMATS = (
    PNG,
    Format("BMP", "pictures", (".bmp",), on=255, most_labels=255),
    Format("PGM", "pictures", (".pgm",), on=255, most_labels=2**16 - 1),
    Format("JPEG", "pictures", (".jpg", ".jpeg", ".jpe", ".jfif"), mask_suffix=".png"),
    Format("WebP", "pictures", (".webp",), mask_suffix=".png"),
    Format("GIF", "pictures", (".gif",), mask_suffix=".png"),
    TIFF,
    NPY,
    Format("MRC", "mrc", (".mrc", ".rec", ".map"), most_labels=2**24),
    Format("HDF5", "hdf5", (".h5", ".hdf5", ".hdf"), "hdf5"),
    Format("NIfTI", "nifti", (".nii", ".nii.gz"), "medical", has_affine=True),
    Format("Analyze", "nifti", (".hdr", ".img"), "medical", has_affine=True),
    Format("NRRD", "nrrd", (".nrrd", ".nhdr"), "medical", has_affine=True),
    Format("MetaImage", "metaimage", (".mha", ".mhd"), "itk", has_affine=True),
    DICOM,
    ZARR,
)
_BY_SUFFIX = {suffix: found for found in FORMATS for suffix in found.suffixes}
MASK_SUFFIXES = tuple(suffix for suffix, found in _BY_SUFFIX.items() if found.mask_suffix is None)
_COMPANIONS = {
    ".hdr": (".img", ".mat"),
    ".img": (".hdr", ".mat"),
    ".mhd": (".raw", ".zraw"),
    ".nhdr": (".raw", ".raw.gz"),
}


def suffix_of(path: Path) -> str:
    """The whole suffix in lower case, such as ``".nii.gz"``, or ``""`` if it is of no known format."""
    return next((suffix for suffix in _BY_SUFFIX if path.name.lower().endswith(suffix)), "")


def stem_of(path: Path) -> str:
    """The name without its suffix. A member of a Zarr store has the store's name before its own."""
    if is_store(path) and not suffix_of(path):
        return f"{stem_of(path.parent)}_{path.name}" if is_store(path.parent) else path.name
    name = path.resolve().name if path.name in ("", "..") else path.name
    return name[: len(name) - len(suffix_of(path))]


def companions(path: Path) -> list[Path]:
    """Where the rest of an image lies, if its format keeps the header and the pixels apart."""
    suffixes = _COMPANIONS.get(suffix_of(path), ())
    return [path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix) for suffix in suffixes]


def is_store(path: Path) -> bool:
    """Whether the path names a Zarr store, or a member of one."""
    if suffix := suffix_of(path):
        return suffix in ZARR.suffixes
    return not path.is_file() and any(part.lower().endswith(".zarr") for part in path.parts)


def is_dicom(path: Path) -> bool:
    """Scanners name their files with no suffix or with one of their own, and old ones write no header."""
    if (suffix := suffix_of(path)) not in ("", ".img"):
        return suffix in DICOM.suffixes
    with path.open("rb") as file:
        start = file.read(132)
    # With no header, it begins with an early element of group 2 or 8. So may raw pixels, which have a suffix.
    is_bare = start[:2] in (b"\x02\0", b"\x08\0") and start[3:4] == b"\0" and not path.suffix[1:].isalpha()
    return start[128:132] == b"DICM" or is_bare


def input_format(path: Path) -> Format:
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file or folder")
    if is_store(path):
        return ZARR
    if path.is_dir() or is_dicom(path):
        return DICOM
    if not (suffix := suffix_of(path)):
        raise ValueError(f"{path}: not in a format that can be read ({', '.join(f.name for f in FORMATS)})")
    return _BY_SUFFIX[suffix]


def mask_format(path: Path) -> Format:
    if is_store(path):
        return ZARR
    if (suffix := suffix_of(path)) in MASK_SUFFIXES:
        return _BY_SUFFIX[suffix]
    lossy = suffix and _BY_SUFFIX[suffix].name == "JPEG"
    cause = "JPEG is lossy, and would change the mask" if lossy else "a mask cannot be saved in this format"
    raise ValueError(f"{path}: {cause}; use one of {', '.join(MASK_SUFFIXES)}")


def mask_suffix(path: Path) -> str:
    """The suffix of the format that best holds a mask of this input."""
    suffix = suffix_of(path)
    if is_store(path):
        return suffix or ".zarr"
    is_series = not suffix or path.is_dir() or (path.is_file() and is_dicom(path))
    return (DICOM if is_series else _BY_SUFFIX[suffix]).mask_suffix or suffix
