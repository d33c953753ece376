"""More than two regions: `partition`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..backends import handle, select_backend
from ..backends.protocol import Backend
from ..image.arrays import is_chunked, upload
from ..image.hints import check_layer
from ..image.inputs import check_inputs
from ..image.layout import ChannelAxis
from ..image.loading import load
from ..regions.cells import places_in
from ..regions.fit import RegionFit
from ..regions.requests import Request
from ..regions.search import Features
from ..results.partition import Partition
from ..results.source import Source


def partition(
    image: Any,
    regions: int | RegionFit | None = None,
    *,
    seeds: Any = None,
    roi: Any = None,
    features: Features = "auto",
    channel_axis: ChannelAxis = "auto",
    spacing: Sequence[float] | None = None,
    smoothness: float = 1.0,
    backend: str | Backend = "auto",
) -> Partition:
    """Divide an image into regions that differ in brightness, colour, distribution or texture.

    Parameters
    ----------
    image : array
        As for `segment`. A Dask array is fitted at once and solved lazily, by blocks.
    regions : int or RegionFit, optional
        How many there are, up to 16; or the ``fit`` of an earlier partition, to use its regions. By
        default, as many as `seeds` marks, or else as many as lie clearly apart.
    seeds : array of int, optional
        A few dabs in each region, numbered from 1, and 0 for unknown. They are binding.
    features : {"auto", "intensity", "texture"}
        ``"intensity"`` looks at brightness and distribution, ``"texture"`` at a filter bank, and
        ``"auto"`` at both.
    roi, channel_axis, spacing, smoothness, backend
        As for `segment`.

    Returns
    -------
    Partition

    Raises
    ------
    ValueError
        If the image does not bear out so many regions.

    Examples
    --------
    >>> import numpy as np, gpuseg
    >>> layers = np.repeat([0, 2, 2, 1], 20) + np.random.default_rng(0).normal(0, 0.2, (60, 80))
    >>> gpuseg.partition(layers).fractions.round(2).tolist()
    [0.25, 0.25, 0.5]
    """
    request, chosen = Request(regions, features, smoothness), select_backend(backend)
    described: dict[str, Any] = {"roi": roi, "channel_axis": channel_axis, "spacing": spacing}
    if is_chunked(image):
        from ..chunked.partitioning import partition_chunked

        return partition_chunked(image, request, seeds, backend, **described)
    inputs = replace(check_inputs(image, chosen, **described), keeps_surround=True)
    with chosen.device_of(image):
        if seeds is not None:
            request.count_in(seeds := check_layer("seeds", seeds, inputs.shape, chosen))
        picture = load(inputs, chosen, request.intensities).picture
        frame, places = picture.frame, places_in(picture.shape)
        seeds = None if seeds is None else upload(seeds[frame.window], chosen, "uint8")
        found = request.answer(picture, seeds, places)
        labels = frame.give_back(frame.whole(request.labels(found, picture, seeds, places)))
        source = Source.copied_from(inputs, frame.window)
    return Partition(labels, found.fit, found.confidence, chosen.name, inputs.spacing, handle(chosen), source)
