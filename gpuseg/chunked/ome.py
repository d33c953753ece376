"""Reading Zarr and OME-Zarr images."""

from dataclasses import dataclass, field
from itertools import takewhile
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

    @property
    def unit(self) -> str | None:
        return self.metadata.get("unit")

    def in_unit(self, unit: str | None) -> "Axis":
        """The same axis in another unit of length, if both units are known ones."""
        if unit not in NANOMETRES or self.unit not in NANOMETRES:
            return self
        factor = NANOMETRES[self.unit] / NANOMETRES[unit]
        return Axis({**self.metadata, "unit": unit}, self.scale * factor, self.translation * factor)


@dataclass(frozen=True)
class StoredImage:
    array: "zarr.Array[Any]"
    axes: list[Axis] = field(default_factory=list)
    """Empty for a plain array."""
    channel_names: tuple[str, ...] = ()
    note: str | None = None


def named_axes(names: str) -> list[Axis]:
    return [Axis({"name": name, "type": AXIS_TYPES[name]}) for name in names]


def is_zarr(path: Path) -> bool:
    return any((path / name).is_file() for name in ("zarr.json", ".zarray", ".zgroup"))


def open_image(path: Path) -> StoredImage:
    """A plain array, the finest level of an OME-Zarr image, or the level that `path` names."""
    import zarr

    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    if not is_zarr(path):
        raise ValueError(f"{path} is not a Zarr array or an OME-Zarr image")
    node = zarr.open(store=path, mode="r")
    if isinstance(node, zarr.Array):
        image = image_of(path)
        return StoredImage(node) if image is None else open_levels(image)[_level_name(path, image)]
    if not (levels := open_levels(path)):
        members = ", ".join(sorted(node.keys())[:5]) or "none"
        raise ValueError(
            f"{path} is a Zarr group but no image; give the path of one of its members ({members})"
        )
    return next(iter(levels.values()))


def image_of(path: Path) -> Path | None:
    """The OME-Zarr image of which the array at `path` is a level."""
    groups = takewhile(is_zarr, path.resolve().parents)
    return next((group for group in groups if _level_name(path, group) in open_levels(group)), None)


def open_levels(path: Path) -> dict[str, StoredImage]:
    """The levels of the image in a group by their paths, the finest first. Any other node has none."""
    import zarr

    group = zarr.open(store=path, mode="r")
    attributes: Metadata = dict(group.attrs)
    ome = attributes.get("ome", attributes)
    if isinstance(group, zarr.Array) or not ome.get("multiscales"):
        return {}
    try:
        multiscale = ome["multiscales"][0]
        names = tuple(str(channel.get("label", "")) for channel in ome.get("omero", {}).get("channels", []))
        # Writers list levels that they have yet to write, or that were left out of a copy.
        listed = [multiscale["datasets"][0], *(d for d in multiscale["datasets"][1:] if d["path"] in group)]
        parts = {level["path"]: (group[level["path"]], _read_axes(multiscale, level)) for level in listed}
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"{path} has broken OME-Zarr metadata: {error!r}") from None
    levels = {}
    for name, (array, axes) in parts.items():
        if not isinstance(array, zarr.Array) or array.ndim != len(axes):
            raise ValueError(f"{path} has broken OME-Zarr metadata: {name} is no array of {len(axes)} axes")
        levels[name] = StoredImage(array, axes, names, attributes.get("gpuseg"))
    return levels


def _level_name(path: Path, image: Path) -> str:
    return path.resolve().relative_to(image).as_posix()


def _read_axes(multiscale: Metadata, level: Metadata) -> list[Axis]:
    listed = [
        {"name": axis} if isinstance(axis, str) else axis for axis in multiscale.get("axes", AXIS_TYPES)
    ]
    axes = [
        Axis({**axis, "type": axis.get("type") or AXIS_TYPES.get(axis["name"], "channel")}) for axis in listed
    ]
    if any(axis.kind == "time" for axis in axes[1:]):
        raise ValueError("a time axis must come first")
    # The level's own transformations apply first, and then those that all levels share.
    for owner in level, multiscale:
        for step in owner.get("coordinateTransformations") or []:
            scales, shifts = step.get("scale", [1] * len(axes)), step.get("translation", [0] * len(axes))
            axes = [
                Axis(axis.metadata, axis.scale * scale, axis.translation * scale + shift)
                for axis, scale, shift in zip(axes, scales, shifts, strict=True)
            ]
    return [axis.in_unit(axes[-1].unit) for axis in axes]
