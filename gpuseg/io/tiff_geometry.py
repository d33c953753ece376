"""Pixel sizes in the tags and descriptions of plain, ImageJ and OME TIFF."""

from typing import Any

from tifffile import RESUNIT, TIFF, TiffFile, TiffPage, xml2dict

from .image import Geometry
from .units import in_one_unit

_TAG_UNITS = {RESUNIT.INCH: "inch", RESUNIT.CENTIMETER: "cm"}
_OME_UNITS = {"um": "\N{MICRO SIGN}m", "inch": "in"}
_IMAGEJ_UNITS = {"Å": "\\u00C5"}
_SECONDS = {"ms": 1e-3, "msec": 1e-3, "s": 1.0, "sec": 1.0, "min": 60.0, "h": 3600.0, "hr": 3600.0}


def ome_pixels(tiff: TiffFile) -> dict[str, Any]:
    """The ``Pixels`` element of an OME file's first image. Empty for other files."""
    image = xml2dict(tiff.ome_metadata)["OME"].get("Image", {}) if tiff.ome_metadata else {}
    return (image[0] if isinstance(image, list) else image).get("Pixels", {})


def geometry_of(tiff: TiffFile, page: TiffPage, axes: str) -> Geometry:
    lengths = _from_tags(page)
    interval, time_unit = None, "s"
    if ome := ome_pixels(tiff):
        sizes = {axis: f"PhysicalSize{axis}" for axis in "XYZ" if f"PhysicalSize{axis}" in ome}
        lengths = {axis: (ome[key], ome.get(f"{key}Unit", "um")) for axis, key in sizes.items()} or lengths
        interval, time_unit = ome.get("TimeIncrement"), ome.get("TimeIncrementUnit", "s")
    elif imagej := tiff.imagej_metadata:
        if "unit" in imagej or "spacing" in imagej:
            # ImageJ leaves out a step of 1, and a unit that is the same as X's.
            steps = {"X": 1.0, "Y": 1.0} | {axis: step for axis, (step, _) in lengths.items()}
            steps["Z"] = abs(imagej.get("spacing", 1.0))
            unit = imagej.get("unit", lengths["X"][1] if lengths else "")
            lengths = {axis: (step, imagej.get(f"{axis.lower()}unit", unit)) for axis, step in steps.items()}
        interval, time_unit = imagej.get("finterval"), imagej.get("tunit", "s")
    seconds = interval * _SECONDS[time_unit] if interval and time_unit in _SECONDS else None
    native = {"orientation": int(page.tags.valueof("Orientation", 1))}
    return Geometry(axes, *in_one_unit(lengths), interval=seconds, native=native)


def _from_tags(page: TiffPage) -> dict[str, tuple[float, str]]:
    unit = _TAG_UNITS.get(RESUNIT(page.resolutionunit), "")
    if "XResolution" not in page.tags or 0 in page.resolution or page.resolution == (1, 1):
        return {}
    return {axis: (1 / density, unit) for axis, density in zip("XY", page.resolution, strict=True)}


def tags_for(geometry: Geometry, axes: str, ome: bool) -> dict[str, Any]:
    """The arguments of `tifffile.imwrite` that record a geometry."""
    steps, unit = geometry.steps, geometry.unit
    metadata: dict[str, Any] = {"axes": axes}
    tags: dict[str, Any] = {"metadata": metadata, "ome": ome, "imagej": not ome}
    if "X" in steps and "Y" in steps:
        tags["resolution"] = (1 / steps["X"], 1 / steps["Y"])
        tags["resolutionunit"] = next(
            (code for code, name in _TAG_UNITS.items() if name == unit), RESUNIT.NONE
        )
    if ome and unit:
        for axis, step in steps.items():
            metadata |= {f"PhysicalSize{axis}": step, f"PhysicalSize{axis}Unit": _OME_UNITS.get(unit, unit)}
    if not ome and "Z" in steps:
        metadata["spacing"] = steps["Z"]
    # With a unit, ImageJ would take an unknown Z step for 1.
    if not ome and unit and (geometry.calibrated or unit not in _TAG_UNITS.values()):
        metadata["unit"] = _IMAGEJ_UNITS.get(unit, unit)
    if geometry.interval:
        metadata["TimeIncrement" if ome else "finterval"] = geometry.interval
    # Some viewers obey this tag and some do not. With the image's own, the mask overlays in both.
    if (orientation := geometry.native.get("orientation", 1)) != 1:
        tags["extratags"] = [(TIFF.TAGS["Orientation"], "H", 1, orientation, False)]
    return tags
