"""From what the caller points at to connected pieces, each in a small window of its own."""

from typing import Any, NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from ..image.arrays import readable
from ..image.hints import Window, bounds, check_mask


class Region(NamedTuple):
    """Some pixels of an image, as a mask of the window that holds them."""

    window: Window
    pixels: Array

    def within(self, window: Window, backend: Backend) -> Array:
        """As a mask of another window that holds this one."""
        mask = backend.xp.zeros([side.stop - side.start for side in window], bool)
        mask[shifted(self.window, window, -1)] = self.pixels
        return mask

    def points(self, backend: Backend) -> HostArray:
        """The ``(n, axes)`` indices of its pixels in the image."""
        return backend.to_host(backend.xp.argwhere(self.pixels)) + np.array(
            [side.start for side in self.window]
        )

    def trimmed(self, backend: Backend) -> "Region":
        """In the least window. It must not be empty."""
        least = bounds(backend, self.pixels)
        return Region(shifted(least, self.window), self.pixels[least].copy())


def shifted(window: Window, by: Window, sign: int = 1) -> Window:
    """`window`, moved by the first corner of another."""
    return tuple(
        slice(side.start + sign * other.start, side.stop + sign * other.start)
        for side, other in zip(window, by, strict=True)
    )


def check_where(where: Any, shape: tuple[int, ...], backend: Backend) -> HostArray:
    """The ``(n, axes)`` indices of a mask's pixels, or of the pixels nearest to coordinates."""
    array = readable(where, "where", backend)
    is_list = array.dtype != bool and array.ndim in (1, 2) and array.shape[-1] == len(shape)
    if not array.size:
        return np.empty((0, len(shape)), int)
    if is_list:
        return _nearest_pixels(_on_host(array, backend).reshape(-1, len(shape)), shape)
    if array.shape != shape:
        raise ValueError(
            f"where has shape {array.shape}; give a mask of the image's spatial shape, {shape}, "
            f"or (n, {len(shape)}) coordinates in array order"
        )
    marked = check_mask("where", array, shape, backend).astype(bool, copy=False)
    flat = (np if isinstance(marked, np.ndarray) else backend.xp).flatnonzero(marked)
    return np.column_stack(np.unravel_index(_on_host(flat, backend), shape))


def pieces(points: HostArray, backend: Backend) -> list[Region]:
    """The groups of pixels that touch."""
    from scipy import ndimage

    if not len(points):
        return []
    # Gaps shrink to one pixel, so that far-flung clicks cost no more than close ones.
    packed = []
    for coordinates in points.T:
        values, places = np.unique(coordinates, return_inverse=True)
        packed.append(np.diff(values, prepend=values[0]).clip(max=2).cumsum()[places])
    marked = np.zeros([axis.max() + 1 for axis in packed], bool)
    marked[tuple(packed)] = True
    groups = ndimage.label(marked, np.ones((3,) * marked.ndim))[0][tuple(packed)]
    return [_region_of(points[members], backend) for members in ndimage.value_indices(groups).values()]


def _region_of(points: HostArray, backend: Backend) -> Region:
    starts, stops = points.min(0), points.max(0) + 1
    pixels = np.zeros(stops - starts, bool)
    pixels[tuple((points - starts).T)] = True
    return Region(tuple(map(slice, starts.tolist(), stops.tolist())), backend.asarray(pixels))


def _nearest_pixels(coordinates: HostArray, shape: tuple[int, ...]) -> HostArray:
    nearest = np.floor(coordinates.astype(float) + 0.5)
    is_inside = ((nearest >= 0) & (nearest < shape)).all(axis=1)
    if not is_inside.all():
        raise ValueError(
            f"where holds the point {tuple(coordinates[~is_inside][0].tolist())}, which is not within "
            f"an image of shape {shape}: give coordinates in pixels, in array order"
        )
    return nearest.astype(int)


def _on_host(array: Array, backend: Backend) -> HostArray:
    return array if isinstance(array, np.ndarray) else backend.to_host(array)
