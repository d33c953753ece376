"""`partition` beside scikit-image's multi-Otsu and random walker, as the regions multiply."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_multiotsu
from skimage.segmentation import random_walker

import gpuseg
from gpuseg.backends.protocol import Array

from .devices import HOST, Device, device_of
from .markdown import NOTHING, duration, size, table
from .timing import measure

MOST_FOR_PEERS = 4
"""Regions. Multi-Otsu's time grows as a power of their count, and the random walker's is long already."""


def _ours(backend: str, image: Array, count: int) -> Array:
    return gpuseg.partition(image, count, backend=backend).labels


def multi_otsu(image: Array, count: int, roi: Array = True) -> Array:
    smooth = ndimage.gaussian_filter(image, 1)
    return roi * (1 + np.digitize(smooth, threshold_multiotsu(smooth[roi].reshape(-1, 1), count)))


def _random_walker(inset: int, image: Array, count: int) -> Array:
    """Its markers are what lies so far inside multi-Otsu's regions. The fewer, the longer it takes."""
    first = multi_otsu(image, count)
    inner = ndimage.minimum_filter(first, 2 * inset + 1) == ndimage.maximum_filter(first, 2 * inset + 1)
    with warnings.catch_warnings(action="ignore"):  # Of probabilities just beyond 0 and 1.
        return random_walker(image, first * inner, beta=10)


def mean_dice(labels: Array, truth: Array) -> float:
    found, true, shared = (
        np.bincount(each.ravel(), minlength=truth.max() + 1)[1:]
        for each in (labels, truth, truth * (labels == truth))
    )
    return float(np.mean(2 * shared / np.maximum(found + true, 1)))


def race(backends: Sequence[str], quick: bool) -> str:
    shape, counts = ((96, 96), (3,)) if quick else ((1024, 1024), (2, 4, 8, 16))
    entrants: dict[str, tuple[Callable[[Array, int], Array], Device]] = {
        f"gpuseg {backend}": (partial(_ours, backend), device_of(backend)) for backend in backends
    }
    peers = {
        "A blur and multi-Otsu": multi_otsu,
        "`random_walker`, marked to 2 pixels from each edge": partial(_random_walker, 2),
        "`random_walker`, marked to 7 pixels": partial(_random_walker, 7),
    }
    rows = {name: [name] for name in (*entrants, *peers)}
    for count in counts:
        image, truth = gpuseg.datasets.grains(shape, phases=count)
        for name, (label, device) in (
            entrants | {name: (peer, HOST) for name, peer in peers.items()}
        ).items():
            if name in peers and count > MOST_FOR_PEERS:
                rows[name].append(NOTHING)
                continue
            labels, seconds, _ = measure(partial(label, device.put(image), count), device, quick)
            rows[name].append(f"{duration(seconds)}, {mean_dice(device.get(labels), truth):.3f}")
    return table(
        [f"Time, mean Dice at {size(shape)}", *(f"{count} regions" for count in counts)], rows.values()
    )
