"""Units of length and time, as files spell them."""

from collections.abc import Mapping

MILLIMETRES = {"pm": 1e-9, "Å": 1e-7, "nm": 1e-6, "um": 1e-3, "mm": 1.0, "cm": 10.0, "inch": 25.4, "m": 1e3}

SECONDS = {
    **dict.fromkeys(["us", "usec", "microsecond"], 1e-6),
    **dict.fromkeys(["ms", "msec", "millisecond"], 1e-3),
    **dict.fromkeys(["s", "sec", "second"], 1.0),
    **dict.fromkeys(["min", "minute"], 60.0),
    **dict.fromkeys(["h", "hr", "hour"], 3600.0),
}
FULL_NAMES = {
    "pm": "picometer",
    "Å": "angstrom",
    "nm": "nanometer",
    "um": "micrometer",
    "mm": "millimeter",
    "cm": "centimeter",
    "inch": "inch",
    "m": "meter",
}

_SPELLINGS = {
    **{name: unit for unit, name in FULL_NAMES.items()},
    **dict.fromkeys(["\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", "\\u00B5m"], "um"),
    **dict.fromkeys(["micron", "microns"], "um"),
    **dict.fromkeys(["in", "inches"], "inch"),
    **dict.fromkeys(["\\u00C5", "\N{ANGSTROM SIGN}"], "Å"),
}


def in_one_unit(lengths: Mapping[str, tuple[float, str]]) -> tuple[dict[str, float], str | None]:
    """Convert each axis's ``(length, unit)`` to the unit of the first. That is None if it is unknown."""
    steps = {axis: float(length) for axis, (length, _) in lengths.items() if length > 0}
    units = [_SPELLINGS.get(lengths[axis][1], lengths[axis][1]) for axis in steps]
    if not units or not all(unit in MILLIMETRES for unit in units):
        return steps, None
    scales = [MILLIMETRES[unit] / MILLIMETRES[units[0]] for unit in units]
    return {axis: step * scale for (axis, step), scale in zip(steps.items(), scales, strict=True)}, units[0]
