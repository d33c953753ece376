"""Reading a pickled `Fit` without running it. Format 0 was such a pickle, and is migrated here."""

import codecs
import io
import json
import pickle
from typing import Any

import numpy as np

FORMAT_0 = {
    ("gpuseg.models.fit", "Fit"): "fit",
    ("gpuseg.intensities", "Intensities"): "intensities",
    ("gpuseg.energy", "Stage"): "price",
    ("gpuseg.quantisers", "EqualBins"): "equal bins",
    ("gpuseg.quantisers", "Codebook"): "codebook",
    ("gpuseg.criteria", "TableCriterion"): "table",
    ("gpuseg.criteria", "GaussianCriterion"): "gaussians",
    ("gpuseg.models.bhattacharyya", "Bhattacharyya"): "bhattacharyya",
    ("gpuseg.models.log_likelihood", "LogLikelihood"): "log_likelihood",
    ("gpuseg.models.chan_vese", "ChanVese"): "chan_vese",
    ("gpuseg.models.region_competition", "RegionCompetition"): "region_competition",
}
"""The classes that it held, and their kinds in format 1."""
BUILDERS = {
    ("numpy", "dtype"): np.dtype,
    ("numpy", "ndarray"): None,  # Only ever an argument of the next.
    ("numpy._core.multiarray", "_reconstruct"): lambda *_: np.empty(0),
    ("numpy._core.multiarray", "scalar"): lambda dtype, data: np.frombuffer(data, dtype)[0],
    ("numpy._core.numeric", "_frombuffer"): (
        lambda data, dtype, shape, order: np.frombuffer(data, dtype).reshape(shape, order=order)
    ),
    # Protocols 0 to 2 need these.
    ("_codecs", "encode"): lambda text, _: codecs.encode(text, "latin1"),
    ("copy_reg", "_reconstructor"): lambda kind, *_: kind(),
    ("__builtin__", "object"): None,
}


class _Record:
    """Stands in for any of gpuseg's classes."""

    kind: str
    state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in FORMAT_0:
            return type(name, (_Record,), {"kind": FORMAT_0[module, name]})
        if (module, name) in BUILDERS:
            return BUILDERS[module, name]
        raise ValueError(f"it refers to {module}.{name}, which is no part of a fit")


def read_pickle(content: bytes) -> Any:
    """The document of format 1 or later that it stands for."""
    record = _Unpickler(io.BytesIO(content)).load()
    if getattr(record, "kind", None) != "fit":
        raise ValueError("it holds something else")
    if isinstance(record.state, str):
        return json.loads(record.state)
    return {"format": "gpuseg fit", "version": 1, "fit": _migrated(record)}


def _migrated(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"kind": "array", "dtype": value.dtype.name, "values": value.tolist()}
    if isinstance(value, tuple):
        return [_migrated(item) for item in value]
    if not isinstance(value, _Record):
        return value.item() if isinstance(value, np.generic) else value
    fields = {"prices" if name == "stages" else name: item for name, item in (value.state or {}).items()}
    if value.kind == "price":  # The rest was the solver's schedule, which was the same in every fit.
        fields = {name: fields[name] for name in ("cell", "weight")}
    return {"kind": value.kind} | {name: _migrated(item) for name, item in fields.items()}
