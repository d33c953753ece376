"""Units of length, as files spell them."""

from collections.abc import Mapping

MILLIMETRES = {"pm": 1e-9, "Å": 1e-7, "nm": 1e-6, "um": 1e-3, "mm": 1.0, "cm": 10.0, "inch": 25.4, "m": 1e3}

_SPELLINGS = {
    **dict.fromkeys(["\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", "\\u00B5m"], "um"),
    **dict.fromkeys(["micron", "microns", "micrometer"], "um"),
    **dict.fromkeys(["in", "inches"], "inch"),
    "\\u00C5": "Å",
    "millimeter": "mm",
    "centimeter": "cm",
    "meter": "m",
}


def in_one_unit(lengths: Mapping[str, tuple[float, str]]) -> tuple[dict[str, float], str | None]:
    """Convert each axis's ``(length, unit)`` to the unit of the first. That is None if it is unknown."""
    steps = {axis: float(length) for axis, (length, _) in lengths.items() if length > 0}
    units = [_SPELLINGS.get(lengths[axis][1], lengths[axis][1]) for axis in steps]
    if not units or not all(unit in MILLIMETRES for unit in units):
        return steps, None
    scales = [MILLIMETRES[unit] / MILLIMETRES[units[0]] for unit in units]
    return {axis: step * scale for (axis, step), scale in zip(steps.items(), scales, strict=True)}, units[0]
