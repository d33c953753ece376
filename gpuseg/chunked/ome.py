"""Reading Zarr and OME-Zarr images, and writing OME-Zarr label images."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import zarr

Metadata = dict[str, Any]

AXIS_TYPES = {"t": "time", "c": "channel", "z": "space", "y": "space", "x": "space"}
"""Before version 0.4 an axis had only a name, and before 0.3 the axes were always these five."""
NANOMETRES = {
    "angstrom": 0.1,
    "nanometer": 1,
    "micrometer": 1e3,
    "millimeter": 1e6,
    "centimeter": 1e7,
    "meter": 1e9,
}


@dataclass(frozen=True)
class Axis:
    metadata: Metadata
    """Its name, type and unit."""
    scale: float = 1.0
    translation: float = 0.0

    @property
    def kind(self) -> str:
        return self.metadata["type"]

    def in_unit(self, unit: str | None) -> "Axis":
        """The same axis in another unit of length, if both units are known ones."""
        if unit not in NANOMETRES or self.metadata.get("unit") not in NANOMETRES:
            return self
        factor = NANOMETRES[self.metadata["unit"]] / NANOMETRES[unit]
        return Axis({**self.metadata, "unit": unit}, self.scale * factor, self.translation * factor)


@dataclass(frozen=True)
class StoredImage:
    array: "zarr.Array[Any]"
    axes: list[Axis] = field(default_factory=list)
    """Empty for a plain array."""


def named_axes(names: str) -> list[Axis]:
    return [Axis({"name": name, "type": AXIS_TYPES[name]}) for name in names]


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def open_image(path: Path) -> StoredImage:
    """A plain array, or the finest level of an OME-Zarr image."""
    import zarr

    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    if not is_zarr(path):
        raise ValueError(f"{path} is not a Zarr array or an OME-Zarr image")
    node = zarr.open(store=path, mode="r")
    if isinstance(node, zarr.Array):
        return StoredImage(node)
    attributes: Metadata = dict(node.attrs)
    multiscales = attributes.get("ome", attributes).get("multiscales")
    if not multiscales:
        members = ", ".join(sorted(node.keys())[:5]) or "none"
        raise ValueError(
            f"{path} is a Zarr group but no image; give the path of one of its members ({members})"
        )
    try:
        array = node[multiscales[0]["datasets"][0]["path"]]
        axes = _read_axes(multiscales[0])
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} has broken OME-Zarr metadata: {error!r}") from None
    if not isinstance(array, zarr.Array) or array.ndim != len(axes):
        raise ValueError(
            f"{path} has broken OME-Zarr metadata: its first level is no array of {len(axes)} axes"
        )
    return StoredImage(array, axes)


def _read_axes(multiscale: Metadata) -> list[Axis]:
    listed = [
        {"name": axis} if isinstance(axis, str) else axis for axis in multiscale.get("axes", AXIS_TYPES)
    ]
    axes = [
        Axis({**axis, "type": axis.get("type") or AXIS_TYPES.get(axis["name"], "channel")}) for axis in listed
    ]
    if any(axis.kind == "time" for axis in axes[1:]):
        raise ValueError("a time axis must come first")
    # The level's own transformations apply first, and then those that all levels share.
    for owner in multiscale["datasets"][0], multiscale:
        for step in owner.get("coordinateTransformations") or []:
            scales, shifts = step.get("scale", [1] * len(axes)), step.get("translation", [0] * len(axes))
            axes = [
                Axis(axis.metadata, axis.scale * scale, axis.translation * scale + shift)
                for axis, scale, shift in zip(axes, scales, shifts, strict=True)
            ]
    return [axis.in_unit(axes[-1].metadata.get("unit")) for axis in axes]


def create_labels(
    path: Path, shape: tuple[int, ...], chunks: tuple[int, ...], axes: list[Axis]
) -> "zarr.Array[Any]":
    """The pixels of a label image. They are no image until `describe_labels` says so."""
    import zarr

    names = [axis.metadata["name"] for axis in axes]
    group = zarr.create_group(path, zarr_format=3)
    return group.create_array("0", shape=shape, chunks=chunks, dtype="uint8", dimension_names=names)


def describe_labels(path: Path, axes: list[Axis]) -> None:
    """Make the group at `path` an OME-Zarr 0.5 label image of one level."""
    import zarr

    transformations = [
        {"type": "scale", "scale": [axis.scale for axis in axes]},
        {"type": "translation", "translation": [axis.translation for axis in axes]},
    ]
    multiscale = {
        "name": "mask",
        "axes": [axis.metadata for axis in axes],
        "datasets": [{"path": "0", "coordinateTransformations": transformations}],
    }
    label = {"colors": [{"label-value": 1, "rgba": [255, 200, 0, 255]}]}
    ome: Metadata = {"version": "0.5", "multiscales": [multiscale], "image-label": label}
    zarr.open_group(path, mode="r+").attrs["ome"] = ome
