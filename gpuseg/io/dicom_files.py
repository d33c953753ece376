"""Which DICOM files make up an image."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydicom import Dataset, dcmread, uid

from .folders import visible_files
from .formats import is_dicom

_RADIOGRAPHS = ("CR", "DX", "MG", "IO", "PX", "RG")
_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
"""By whether the value representations are implicit, and whether the bytes are little-endian."""


def open_dicom(path: Path, header_only: bool = False) -> Dataset:
    """A file with no header of its own gets the transfer syntax in which it was found to be written."""
    dataset = dcmread(path, stop_before_pixels=header_only, force=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        is_implicit, is_little = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = _SYNTAXES[bool(is_implicit), bool(is_little)]
    return dataset


def frame_count(header: Dataset) -> int:
    return int(header.get("NumberOfFrames") or 1)


def series_at(path: Path) -> list[Dataset]:
    """The headers of the one series at `path`. Copies of a file, reports and indexes are left out."""
    files = list(filter(is_dicom, visible_files(path))) if path.is_dir() else [path]
    images = _without_copies([header for file in files if (header := _image_header(file))])
    if not images:
        raise ValueError("it holds no DICOM image")
    series = Counter(header.get("SeriesInstanceUID") for header in images)
    if len(series) > 1:
        names = {h.get("SeriesInstanceUID"): h.get("SeriesDescription") or "unnamed" for h in images}
        listed = ", ".join(f"{names[key]!r} ({count} files)" for key, count in series.items())
        raise ValueError(f"it holds {len(series)} DICOM series: {listed}; put each in a folder of its own")
    usual = Counter((header.Rows, header.Columns) for header in images).most_common(1)[0][0]
    if odd := [header for header in images if (header.Rows, header.Columns) != usual]:
        raise ValueError(f"its DICOM images differ in size; move {names_of(odd)} away")
    return images


def separate_images(files: Sequence[Path]) -> list[Path]:
    """The files that hold images, if each of several stands alone. A series gives none."""
    headers, damaged = [], set(files)
    for file in files:
        # A damaged file is reported when it is read.
        with suppress(Exception):
            if header := _image_header(file):
                if (
                    "ImagePositionPatient" in header
                    and frame_count(header) == 1
                    and not _is_radiograph(header)
                ):
                    return []
                headers.append(header)
            damaged.remove(file)
    series = Counter(header.get("SeriesInstanceUID") for header in headers)
    sizes = {(header.Rows, header.Columns) for header in headers}
    alone = (_is_radiograph(header) or series[header.get("SeriesInstanceUID")] == 1 for header in headers)
    if len(headers) > 1 and (len(sizes) > 1 or all(alone)):
        return sorted({Path(header.filename) for header in headers} | damaged)
    return []


def names_of(headers: Sequence[Dataset]) -> str:
    """The first few files' names, for a message."""
    names = list(dict.fromkeys(Path(header.filename).name for header in headers))
    return ", ".join(names[:4]) + f" and {len(names) - 4} more" * (len(names) > 4)


def _image_header(file: Path) -> Dataset | None:
    """None for a report or an index. A damaged slice must be reported, not passed over."""
    try:
        header = open_dicom(file, header_only=True)
    except Exception as error:  # pydicom raises whatever a stray byte leads to.
        raise ValueError(f"{file.name} is cut short or damaged ({error})") from error
    kind = header.file_meta.get("MediaStorageSOPClassUID") or header.get("SOPClassUID")
    if "Rows" not in header and (not kind or "Image" in kind.name):
        raise ValueError(f"{file.name} is cut short or damaged, or is not DICOM")
    return header if "Rows" in header else None


def _is_radiograph(header: Dataset) -> bool:
    kind = getattr(header.get("SOPClassUID"), "name", "")
    return header.get("Modality") in _RADIOGRAPHS or "X-Ray Image" in kind or "Radiography" in kind


def _without_copies(headers: Sequence[Dataset]) -> list[Dataset]:
    """Anonymisers may give all slices one UID, so a copy must have the same number, place and pixels too."""
    twins: dict[str, list[Dataset]] = {}
    for header in headers:
        marks = ("SOPInstanceUID", "InstanceNumber", "ImagePositionPatient", "TemporalPositionIdentifier")
        twins.setdefault(repr([header.get(mark) for mark in marks]), []).append(header)

    def pixels(header: Dataset) -> int:
        return hash(open_dicom(Path(header.filename)).get("PixelData"))

    return [
        header
        for group in twins.values()
        for header in (group if len(group) == 1 else {pixels(twin): twin for twin in group}.values())
    ]
