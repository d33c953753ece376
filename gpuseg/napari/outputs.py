"""The layers that the plug-in makes. One that the user has changed is never written over."""

import zlib
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Labels, Layer

from ..backends.protocol import HostArray
from .scenes import Scene


class Outputs:
    def __init__(self, viewer: ViewerModel) -> None:
        self._viewer = viewer
        self._made: dict[str, tuple[str, str, int]] = {}
        """For each layer: its image's key, its kind, and a checksum of what it was given."""

    def __contains__(self, layer: Layer) -> bool:
        return key_of(layer) in self._made

    def _untouched(self, scene: Scene, kind: str) -> Labels | None:
        """The layer that a new one of this kind may replace."""
        for layer in self._viewer.layers:
            if layer in self:
                *origin, checksum = self._made[key_of(layer)]
                if origin == [key_of(scene.layer), kind] and checksum == _checksum(layer.data):
                    return layer
        return None

    def show(self, scene: Scene, kind: str, labels: HostArray, **options: Any) -> Labels:
        layers, old = self._viewer.layers, self._untouched(scene, kind)
        layer = Labels(labels, name=f"{scene.layer.name} {kind}", **scene.placement, **options)
        place = len(layers)
        if old is not None:
            place = layers.index(old)
            for setting in "name", "opacity", "contour", "brush_size":
                setattr(layer, setting, getattr(old, setting))
            layers.remove(old)
        self._made[key_of(layer)] = key_of(scene.layer), kind, 0
        self.vouch_for(layer)
        layers.insert(place, layer)
        layers.selection.active = layer
        return layer

    def vouch_for(self, layer: Labels) -> None:
        """Note that what the layer now holds owes nothing to the user's hand."""
        self._made[key_of(layer)] = *self._made[key_of(layer)][:2], _checksum(layer.data)


def key_of(layer: Layer) -> str:
    """It is the same for a layer and for the proxies in which napari hands it to plug-ins."""
    return str(layer.unique_id)


def _checksum(labels: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(labels).data)
