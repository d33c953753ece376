"""A `Fit` on disk. docs/large-images.md describes the format."""

import dataclasses
import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from ..image.intensities import Intensities
from ..statistics.light import Ground
from ..statistics.quantisers import Codebook, EqualBins
from ..statistics.weights import GradientWeights
from . import MODELS
from .chan_vese import LocalMeanCriterion
from .contrast_criterion import ContrastCriterion
from .densities import TableCriterion
from .energy import Price
from .fit import Fit
from .gaussians import GaussianCriterion
from .local_gaussian import LocalGaussianCriterion
from .pickles import read_pickle

FORMAT, VERSION = "gpuseg fit", 1
KINDS: dict[str, Any] = {
    "fit": Fit,
    "intensities": Intensities,
    "price": Price,
    "equal bins": EqualBins,
    "codebook": Codebook,
    "ground": Ground,
    "gradient weights": GradientWeights,
    "table": TableCriterion,
    "gaussians": GaussianCriterion,
    "contrast": ContrastCriterion,
    "local means": LocalMeanCriterion,
    "local gaussians": LocalGaussianCriterion,
} | {name: type(model) for name, model in MODELS.items() if model.has_bounded_reach}
"""These names and the classes' fields are the format. To change one, raise `VERSION` and migrate."""


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    Path(path).write_text(to_json(fit) + "\n", encoding="utf-8")


def load(path: str | os.PathLike[str]) -> Fit:
    content = Path(path).read_bytes()
    try:
        is_json = content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")  # After a BOM.
        return _from_document(json.loads(content) if is_json else read_pickle(content))
    except Exception as error:  # A damaged pickle can raise anything.
        raise ValueError(f"{os.fspath(path)} cannot be read as a gpuseg fit: {error}") from error


def to_json(fit: Fit) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, "fit": _encoded(fit)}, separators=(",", ":"))


def from_json(text: str) -> Fit:
    return _from_document(json.loads(text))


def _from_document(document: dict[str, Any]) -> Fit:
    if document.get("format") != FORMAT:
        raise ValueError("it holds something else")
    if document["version"] > VERSION:
        raise ValueError(f"its format is version {document['version']}, which needs a later gpuseg")
    fit: Fit = _decoded(document["fit"])
    return fit


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        # The shortest digits that give the same number back.
        values = value.astype(str).astype(float).tolist()
        return {"kind": "array", "dtype": value.dtype.name, "values": values}
    if dataclasses.is_dataclass(value):
        kind = next(name for base in type(value).__mro__ for name, known in KINDS.items() if base is known)
        stored = (
            field.name for field in dataclasses.fields(KINDS[kind]) if field.metadata.get("stored", True)
        )
        return {"kind": kind} | {name: _encoded(getattr(value, name)) for name in stored}
    if isinstance(value, tuple):
        return [_encoded(item) for item in value]
    plain = value.item() if isinstance(value, np.generic) else value
    return {"kind": "infinity"} if plain == math.inf else plain


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decoded, value))
    if not isinstance(value, dict):
        return value
    if value["kind"] == "array":
        return np.array(value["values"], {"float32": np.float32, "float64": np.float64}[value["dtype"]])
    if value["kind"] == "infinity":
        return math.inf
    return KINDS[value["kind"]](**{name: _decoded(item) for name, item in value.items() if name != "kind"})
