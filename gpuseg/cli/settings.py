"""What is the same for every input of ``gpuseg segment``."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..image.layout import ChannelAxis
from ..io.meshes import check_mesh_format

_OF_TWO_REGIONS = {
    "model": "auto",
    "box": None,
    "connected": False,
    "foreground": "auto",
    "solver": "convex",
    "max_iter": None,
}
"""The options that only `gpuseg.segment` takes, with their defaults."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Its fields are named as the command's options are."""

    options: Mapping[str, Any]
    """Passed on to `gpuseg.segment`."""
    hints: Mapping[str, Path]

    stack: Literal["Z", "T"] | None
    position: str | None
    channels: tuple[str, ...]
    axes: str | None
    channel_axis: ChannelAxis
    spacing: tuple[float, ...] | None
    window: tuple[float, float] | None
    max_pixels: int

    regions: Any
    """A count, ``"auto"`` or a `RegionFit`. None for an object and its background."""
    keep_region: int | None
    features: Any
    fit: Path | None
    save_fit: Path | None
    independent_frames: bool

    objects: bool
    split: bool
    min_size: float | None

    output: str
    table: Path | None
    mesh: Path | None
    suffix: str | None
    overlay: bool
    as_json: bool
    force: bool
    resume: bool
    scheduler: str | None
    progress: bool

    @property
    def saves(self) -> str:
        """What the main output holds."""
        return "regions" if self.saves_regions else "objects" if self.objects else "a mask"

    @property
    def saves_regions(self) -> bool:
        return self.regions is not None and self.keep_region is None

    @property
    def counts_objects(self) -> bool:
        return self.objects or (self.table is not None and not self.saves_regions)

    @property
    def may_replace(self) -> bool:
        """Whether outputs beside the masks may be replaced. With `resume`, those of a job not yet done."""
        return self.force or self.resume

    @property
    def shared_outputs(self) -> dict[str, Path]:
        """The files that serve all inputs, by their options."""
        paths = {"--table": self.table, "--save-fit": self.save_fit}
        return {option: path for option, path in paths.items() if path is not None}

    def check(self) -> None:
        """Refuse options that contradict each other."""
        if self.window is not None and not self.window[0] < self.window[1]:
            raise ValueError("--window takes LOW and then a greater HIGH, not a centre and a width")
        if self.resume and self.force:
            raise ValueError("--resume keeps the masks that exist and --force replaces them; pass only one")
        if (self.min_size is not None or not self.split) and not self.counts_objects:
            raise ValueError("--min-size and --no-split apply only with --objects or --table")
        if self.table is not None and self.table.suffix.lower() != ".csv":
            raise ValueError(f"{self.table}: the table is CSV, so its name must end in .csv")
        if self.mesh is not None:
            check_mesh_format(self.mesh)
        if self.regions is not None:
            self._check_regions()
        elif self.keep_region is not None:
            raise ValueError("--keep-region needs --regions")

    def _check_regions(self) -> None:
        given = [name for name, default in _OF_TWO_REGIONS.items() if self.options[name] != default]
        if given := given + ["init"] * ("init" in self.hints):
            raise ValueError(
                f"--{given[0].replace('_', '-')} does not apply to --regions; use --seeds or --roi"
            )
        if self.objects and self.saves_regions:
            raise ValueError("--objects with --regions needs --keep-region, to say whose objects")
