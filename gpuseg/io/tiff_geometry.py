"""Pixel sizes in the tags and descriptions of plain, ImageJ and OME TIFF."""

import math
from typing import Any

from tifffile import RESUNIT, TIFF, TiffFile, TiffPage, xml2dict

from .image import Filing, Geometry
from .units import MILLIMETRES, SECONDS, in_one_unit

_TAG_UNITS = {RESUNIT.INCH: "inch", RESUNIT.CENTIMETER: "cm"}
_OME_UNITS = {"um": "\N{MICRO SIGN}m", "inch": "in"}
_IMAGEJ_UNITS = {"Å": "\\u00C5"}
_DEFAULT_DPI = (72, 96, 120, 144, 150, 180, 240, 300, 350)
"""What screens, cameras and editors write when nothing was measured."""


def ome_image(tiff: TiffFile, index: int) -> dict[str, Any]:
    """An ``Image`` element of an OME file. Empty for other files."""
    images = xml2dict(tiff.ome_metadata)["OME"].get("Image", {}) if tiff.ome_metadata else {}
    return images[index] if isinstance(images, list) else images


def geometry_of(tiff: TiffFile, page: TiffPage, image: dict[str, Any], axes: str) -> Geometry:
    """`image` is from `ome_image`."""
    lengths = _from_tags(page)
    interval, time_unit = None, "s"
    if ome := image.get("Pixels"):
        sizes = {axis: f"PhysicalSize{axis}" for axis in "XYZ" if f"PhysicalSize{axis}" in ome}
        lengths = {axis: (ome[key], ome.get(f"{key}Unit", "um")) for axis, key in sizes.items()} or lengths
        interval, time_unit = ome.get("TimeIncrement"), ome.get("TimeIncrementUnit", "s")
    elif imagej := tiff.imagej_metadata:
        if "unit" in imagej or "spacing" in imagej:
            # ImageJ leaves out a step of 1, and a unit that is the same as X's.
            steps = {"X": 1.0, "Y": 1.0} | {axis: step for axis, (step, _) in lengths.items()}
            if "spacing" in imagej or imagej.get("images", 1) > 1:
                steps["Z"] = abs(imagej.get("spacing", 1.0))
            unit = imagej.get("unit", lengths["X"][1] if lengths else "")
            lengths = {axis: (step, imagej.get(f"{axis.lower()}unit", unit)) for axis, step in steps.items()}
        interval, time_unit = imagej.get("finterval"), imagej.get("tunit", "s")
    steps, unit = in_one_unit(lengths)
    return Geometry(
        axes,
        steps,
        unit,
        interval=interval * SECONDS[time_unit] if interval and time_unit in SECONDS else None,
        nominal=_is_nominal(steps, unit),
        # ImageJ ignores the tag, so what it saves has the order in which the picture was stored.
        filing=Filing(page.tags.valueof("Orientation", None if tiff.is_imagej else 1)),
    )


def _is_nominal(steps: dict[str, float], unit: str | None) -> bool:
    if unit is None or unit not in _TAG_UNITS.values() or "X" not in steps:
        return False
    dpi = MILLIMETRES["inch"] / (steps["X"] * MILLIMETRES[unit])
    return any(math.isclose(dpi, default, rel_tol=1e-3) for default in _DEFAULT_DPI)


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
    if ome and unit and not geometry.nominal:
        for axis, step in steps.items():
            metadata |= {f"PhysicalSize{axis}": step, f"PhysicalSize{axis}Unit": _OME_UNITS.get(unit, unit)}
    if not ome and "Z" in steps:
        metadata["spacing"] = steps["Z"]
    # With a unit, ImageJ would take an unknown Z step for 1.
    if not ome and unit and (geometry.calibrated or unit not in _TAG_UNITS.values()):
        metadata["unit"] = _IMAGEJ_UNITS.get(unit, unit)
    if geometry.interval:
        metadata["TimeIncrement" if ome else "finterval"] = geometry.interval
    if (orientation := geometry.filing.orientation) not in (None, 1):
        tags["extratags"] = [(TIFF.TAGS["Orientation"], "H", 1, orientation, False)]
    return tags
