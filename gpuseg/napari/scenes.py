"""An image layer as gpuseg takes it, and the way back to layers that lie on it."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import psutil
from napari.layers import Image, Layer
from napari.utils.transforms import Affine

from ..backends.protocol import HostArray
from .axes import leading_axes

QUICK_PIXELS = 1 << 26
"""The default level of a multiscale layer is the finest whose frames are no larger."""
BYTES_A_VALUE = 40
"""A generous bound on the working memory of an editor."""


@dataclass(frozen=True, eq=False)
class Scene:
    """One level of a layer. Its frames and masks have the axes Z, if there is one, Y and X."""

    layer: Image
    data: Any
    roles: str
    """A letter for each of the layer's axes, or ``-`` for a leading one of length 1."""
    placement: dict[str, Any]
    """The arguments that lay a Labels layer of `shape` on the image."""

    @classmethod
    def of(cls, layer: Image, order: str, level: int = 0) -> Self:
        meanings = dict(zip(leading_axes(layer), order, strict=True))
        roles = "".join(meanings.get(axis, "-") for axis in range(layer.ndim - 2)) + "YX"
        # A mask's pixel stands for a block of the layer's: those of a coarser level, and all channels.
        block = np.where(np.array(list(roles)) == "C", layer.level_shapes[0], layer.downsample_factors[level])
        turn = {"rotate": layer.rotate, "shear": layer.shear}
        first_centre = Affine(layer.scale, layer.translate, **turn)((block - 1) / 2)
        placement = turn | {"scale": layer.scale * block, "translate": first_centre}
        placement |= {"affine": layer.affine.affine_matrix, "units": layer.units}
        placement |= {"axis_labels": layer.axis_labels}
        return cls(layer, layer.data[level] if layer.multiscale else layer.data, roles, placement)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of a Labels layer."""
        return tuple(
            1 if role == "C" else size for role, size in zip(self.roles, self.data.shape, strict=False)
        )

    @property
    def spatial(self) -> list[int]:
        return [axis for axis, role in enumerate(self.roles) if role in "ZYX"]

    @property
    def is_series(self) -> bool:
        return "T" in self.roles

    @property
    def length(self) -> int:
        """In frames."""
        return self.data.shape[self.roles.index("T")] if self.is_series else 1

    @property
    def options(self) -> dict[str, Any]:
        """Those of `gpuseg.segment` that describe a frame."""
        kept = self.roles.replace("T", "").replace("-", "")
        return {
            "channel_axis": -1 if self.layer.rgb else kept.index("C") if "C" in kept else None,
            "spacing": np.abs(self.placement["scale"][self.spatial]).tolist(),
        }

    def frame(self, time: int = 0) -> HostArray:
        """Reading it can take long."""
        pixels = self.data[tuple({"T": time, "-": 0}.get(role, slice(None)) for role in self.roles)]
        return pixels if isinstance(pixels, np.ndarray) else np.asarray(pixels)

    def frames_of(self, labels: HostArray) -> HostArray:
        """A view of a Labels layer's data, with time first even if there is one frame."""
        timed = np.moveaxis(labels, self.roles.index("T"), 0) if self.is_series else labels[None]
        return timed[(..., *(0 if role in "C-" else slice(None) for role in self.roles if role != "T"))]

    def as_labels(self, frames: Any, dtype: Any = "uint8") -> HostArray:
        """A new array for a Labels layer."""
        labels = np.zeros(self.shape, dtype)
        self.frames_of(labels)[:] = frames
        return labels

    def locate(self, layer: Layer, points: HostArray) -> HostArray:
        """Another layer's ``(n, axes)`` coordinates in `shape`. Along an axis that it lacks they are NaN."""
        shared, own = min(layer.ndim, len(self.roles)), self.placement
        world = np.zeros((len(points), len(self.roles)))
        world[:, -shared:] = _to_world(layer.scale, layer.translate, layer.rotate, layer.shear, layer.affine)(
            points
        ).reshape(points.shape)[:, -shared:]
        affine = Affine(affine_matrix=own["affine"])
        back = _to_world(own["scale"], own["translate"], own["rotate"], own["shear"], affine).inverse
        located = back(world).reshape(world.shape)
        located[:, :-shared] = np.nan
        return located

    def check_fits_memory(self) -> None:
        needed = BYTES_A_VALUE * math.prod(self.data.shape) / self.length + 2 * math.prod(self.shape)
        if needed > psutil.virtual_memory().total:
            advice = "choose a coarser Level" if self.layer.multiscale else "crop it"
            raise MemoryError(
                f"{self.layer.name} needs about {needed / 1e9:.0f} GB to be segmented in the viewer: "
                f"{advice}, or run the command `gpuseg segment` on a Zarr store, which works by blocks"
            )


def default_level(layer: Image, order: str) -> int:
    scenes = [Scene.of(layer, order, level) for level in range(len(layer.level_shapes))]
    sizes = [math.prod(scene.shape) // scene.length for scene in scenes]
    return next((level for level, size in enumerate(sizes) if size <= QUICK_PIXELS), len(sizes) - 1)


def _to_world(scale: Any, translate: Any, rotate: Any, shear: Any, affine: Affine) -> Affine:
    return affine.compose(Affine(scale, translate, rotate=rotate, shear=shear))
