"""From an image to counted objects: beside other tools, and as the objects multiply."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.segmentation import watershed

import gpuseg
from gpuseg.backends.protocol import Array

from .devices import HOST, Device, device_of
from .markdown import NOTHING, duration, size, table
from .timing import measure

PITCH = 10
"""Of the lattice of discs, which touch in pairs."""
MOST_ON_NUMPY = 4096


def f1(found: Array, truth: Array) -> float:
    """Two objects match if they share over half of their union."""
    pairs, shared = np.unique(found.astype(np.int64) << 32 | truth, return_counts=True)
    ours, theirs = np.divmod(pairs, 1 << 32)
    own, true = np.bincount(ours, shared), np.bincount(theirs, shared)
    matches = (3 * shared > own[ours] + true[theirs]) & (ours > 0) & (theirs > 0)
    return 2 * matches.sum() / (np.count_nonzero(own[1:]) + np.count_nonzero(true[1:]))


def _ours(backend: str, image: Array) -> Array:
    return gpuseg.segment(image, backend=backend).objects().labels


def otsu_and_watershed(image: Array) -> Array:
    smooth = ndimage.gaussian_filter(image, 1)
    inside = smooth > threshold_otsu(smooth)
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(inside), 1)
    peaks = inside & (depth == ndimage.maximum_filter(depth, 11))
    return watershed(-depth, ndimage.label(peaks)[0], mask=inside)


def _voronoi_otsu(image: Array) -> Array:
    return np.asarray(
        import_module("pyclesperanto").voronoi_otsu_labeling(image, spot_sigma=4, outline_sigma=1)
    )


def race(backends: Sequence[str], quick: bool) -> str:
    image, truth = gpuseg.datasets.nuclei((96 if quick else 2048,) * 2)
    entrants: dict[str, tuple[Callable[[Array], Array], Device]] = {
        f"gpuseg {backend}": (partial(_ours, backend), device_of(backend)) for backend in backends
    }
    entrants["Otsu and a watershed"], remark = (otsu_and_watershed, HOST), ""
    try:
        processor = import_module("pyclesperanto").get_device().name
        entrants[f"pyclesperanto `voronoi_otsu_labeling`, on {processor}"] = _voronoi_otsu, HOST
    except (ImportError, RuntimeError):
        remark = "\n\nSkipped pyclesperanto: it cannot be imported, or finds no device."
    rows = []
    for name, (label, device) in entrants.items():
        labels, seconds, _ = measure(partial(label, device.put(image[..., 0].copy())), device, quick)
        rows.append([name, duration(seconds), f"{f1(device.get(labels), truth):.3f}"])
    return table([f"{truth.max():,} nuclei in {size(truth.shape)}", "Time", "F1"], rows) + remark


def _pairs_of_discs(side: int) -> Array:
    offsets = np.arange(side, dtype=np.float32) % (2 * PITCH) - (PITCH - 0.5)
    return np.hypot(abs(offsets[:, None]) - PITCH / 2, abs(offsets) - 0.37 * PITCH) < 0.41 * PITCH


def _measured(result: gpuseg.Result) -> int:
    return len(result.objects().table["area"])


def growth(backends: Sequence[str], quick: bool) -> str:
    """`objects()` and its table, from a result that is there already."""
    rows = []
    for side in (40, 80) if quick else (1000, 3160, 10000):
        image, row = _pairs_of_discs(side), [size((side, side)), f"{(side // PITCH) ** 2:,}"]
        for backend in backends:
            if backend == "numpy" and side > MOST_ON_NUMPY:
                row.append(NOTHING)
                continue
            device = device_of(backend)
            result = gpuseg.segment(device.put(image), foreground="bright", smoothness=0, backend=backend)
            count, seconds, peak = measure(partial(_measured, result), device, quick)
            memory = NOTHING if peak is None else f"{peak / image.size:.0f} B"
            row.append(
                f"{count:,} in {duration(seconds)}, {duration(seconds / max(count, 1))} each, {memory}"
            )
        rows.append(row)
    return table(["Size", "Discs", *(f"{backend}: found, time, bytes a pixel" for backend in backends)], rows)
