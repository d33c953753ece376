"""Generated cases of any size, and the calls that are timed on them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import ndimage
from skimage import data, measure, transform

import gpuseg
from gpuseg import datasets
from gpuseg.backends.protocol import Array, HostArray

from .cases import Case
from .devices import device_of

Shape = tuple[int, ...]
Scene = Callable[[Shape], Case]


def noisy(shape: Shape) -> Case:
    return Case(*datasets.noisy_object(shape))


def invisible(shape: Shape) -> Case:
    return Case(*datasets.invisible_object(shape))


def shaded(shape: Shape) -> Case:
    return Case(*datasets.shaded_object(shape))


def speckled(shape: Shape) -> Case:
    """Noise that breaks the ambiguous region into a component for every twenty pixels or so."""
    return Case(*datasets.noisy_object(shape, noise=0.33))


def collage(shape: Shape) -> Case:
    """A cut-out of one photograph pasted on another, with a box around it."""
    truth = datasets.silhouette(shape)
    figure, ground = (transform.resize(photo, shape, order=1) for photo in (data.chelsea(), data.rocket()))
    image = np.round(255 * np.where(truth[..., None], figure, ground)).astype(np.uint8)
    (region,) = measure.regionprops(truth.view(np.uint8))
    margins = np.multiply.outer((-1, 1), np.array(shape) // 16).ravel()
    return Case(image, truth, box=tuple((region.bbox + margins).tolist()))


def ambiguous_components(case: Case) -> int:
    """How many components `AmbiguousRegions` has to fit in its first iteration."""
    states: list[gpuseg.State] = []
    gpuseg.segment(case.image, "ambiguous_regions", smoothness=0, max_iter=1, callback=states.append)
    return ndimage.label(states[0].ambiguous_region, np.ones((3, 3)))[1]


def stack_of(count: int, shape: Shape) -> tuple[HostArray, HostArray]:
    """Images that differ in their noise, and their true masks."""
    images, truths = zip(*(datasets.noisy_object(shape, seed=seed) for seed in range(count)), strict=True)
    return np.stack(images), np.stack(truths)


def batch_calls(images: HostArray, backend: str) -> dict[str, Callable[[], list[Array]]]:
    """Two ways to the masks of a stack that is on the device already."""
    stack, segment = device_of(backend).put(images), partial(gpuseg.segment, backend=backend)
    return {
        "segment": lambda: [segment(image).mask for image in stack],
        "segment_many": lambda: [result.mask for result in gpuseg.segment_many(stack, backend=backend)],
    }
