"""The CSV file that ``--table`` saves."""

import csv
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ..io.drafts import replacing
from .inputs import Input
from .rows import Rows, as_text

ENCODING = "utf-8-sig"
"""Excel needs the byte-order mark to read UTF-8."""
_LEADING = ("file", "position", "frame", "seconds", "region", "fraction", "label", "parent")


@dataclass(frozen=True)
class Part:
    """What one input adds to the table."""

    input: Input
    frames: Sequence[Rows]
    was_resumed: bool


def earlier_rows(path: Path) -> list[dict[str, Any]]:
    """Those of the table that an earlier run left."""
    if not path.exists():
        return []
    try:
        with path.open(encoding=ENCODING, newline="") as file:
            reader = csv.DictReader(file)
            if not {"file", "frame", "area"} <= set(reader.fieldnames or ()):
                raise ValueError("its first line is not the columns file, frame, area and so on, with commas")
            rows = [row for row in reader if (row["file"] or "").strip()]
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: it cannot be continued ({error}); give the table another name") from None
    return [{name: _value(cell) for name, cell in row.items() if name} for row in rows]


def save_table(path: Path, parts: Sequence[Part], earlier: Sequence[dict[str, Any]], overwrite: bool) -> None:
    """Earlier rows of other inputs are kept. So are columns that the user added, if their mask was."""
    by_input: dict[tuple[str, Any], list[dict[str, Any]]] = {}
    for row in earlier:
        by_input.setdefault(_key(row["file"], row.get("position")), []).append(row)
    replaced = [by_input.pop(_key(as_text(part.input), part.input.position), []) for part in parts]
    columns = (*(rows for part in parts for rows in part.frames), *earlier[:1])
    names = list(dict.fromkeys(name for rows in columns for name in rows))
    names.sort(key=lambda name: _LEADING.index(name) if name in _LEADING else len(_LEADING))

    with replacing(path, overwrite) as draft, draft.open("w", encoding=ENCODING, newline="") as file:
        # Quotes keep a name in one cell, even where the separator is taken to be a semicolon.
        writer = csv.DictWriter(file, names, restval=None, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        writer.writerows(chain(*by_input.values()))
        for part, old in zip(parts, replaced, strict=True):
            added = {_place(row): row for row in old if part.was_resumed}
            writer.writerows(added.get(_place(row), {}) | row for row in chain(*map(_each, part.frames)))


def _place(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["frame"], row.get("region"), row.get("label")


def _each(rows: Rows) -> Iterator[dict[str, Any]]:
    for cells in zip(*(column.tolist() for column in rows.values()), strict=True):
        yield dict(zip(rows, map(_cell, cells), strict=True))


def _cell(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else float(f"{value:.10g}")


def _value(cell: str | None) -> Any:
    for kind in int, float:
        try:
            return kind(cell or "")
        except ValueError:
            continue
    return {"true": True, "false": False, "": None}.get((cell or "").lower(), cell)


def _key(file: Any, position: Any) -> tuple[str, Any]:
    return os.path.realpath(str(file)), position
