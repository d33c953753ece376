"""Frozen dataclasses as versioned JSON, which holds no code."""

import dataclasses
import json
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np


@dataclasses.dataclass(frozen=True)
class Codec:
    format: str
    version: int
    kinds: Mapping[str, Any]
    """These names and the classes' fields are the format. To change one, raise `version` and migrate."""

    def save(self, fit: Any, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_json(fit) + "\n", encoding="utf-8")

    def load(self, path: str | os.PathLike[str], otherwise: Callable[[bytes], Any] = json.loads) -> Any:
        """`otherwise` makes a document of a file that is not JSON."""
        content = Path(path).read_bytes()
        try:
            is_json = content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")  # After a BOM.
            return self._from_document(json.loads(content) if is_json else otherwise(content))
        except Exception as error:  # A damaged pickle can raise anything.
            raise ValueError(f"{os.fspath(path)} cannot be read as a {self.format}: {error}") from error

    def to_json(self, fit: Any) -> str:
        document = {"format": self.format, "version": self.version, "fit": self._encoded(fit)}
        return json.dumps(document, separators=(",", ":"))

    def from_json(self, text: str) -> Any:
        return self._from_document(json.loads(text))

    def _from_document(self, document: dict[str, Any]) -> Any:
        if document.get("format") != self.format:
            raise ValueError(
                f"it holds {'a ' + str(document['format']) if 'format' in document else 'something else'}"
            )
        if document["version"] > self.version:
            raise ValueError(f"its format is version {document['version']}, which needs a later gpuseg")
        return self._decoded(document["fit"])

    def _encoded(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            # The shortest digits that give the same number back.
            values = value.astype(str).astype(float).tolist()
            return {"kind": "array", "dtype": value.dtype.name, "values": values}
        if dataclasses.is_dataclass(value):
            kind = next(
                name for base in type(value).__mro__ for name, known in self.kinds.items() if base is known
            )
            stored = (
                field.name
                for field in dataclasses.fields(self.kinds[kind])
                if field.metadata.get("stored", True)
            )
            return {"kind": kind} | {name: self._encoded(getattr(value, name)) for name in stored}
        if isinstance(value, tuple):
            return [self._encoded(item) for item in value]
        plain = value.item() if isinstance(value, np.generic) else value
        return {"kind": "infinity"} if plain == math.inf else plain

    def _decoded(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self._decoded, value))
        if not isinstance(value, dict):
            return value
        if value["kind"] == "array":
            return np.array(value["values"], {"float32": np.float32, "float64": np.float64}[value["dtype"]])
        if value["kind"] == "infinity":
            return math.inf
        return self.kinds[value["kind"]](
            **{name: self._decoded(item) for name, item in value.items() if name != "kind"}
        )
