"""Fitting statistics once, for many images or blocks: `fit`."""

from collections.abc import Sequence
from typing import Any

from ..backends.protocol import Backend
from ..engine.settings import check_settings
from ..image.arrays import is_chunked
from ..image.inputs import Foreground, check_inputs
from ..image.layout import ChannelAxis
from ..image.loading import load
from ..models import Fit, Model
from ..models.fit import check_bounded
from ..search.answers import find_answer


def fit(
    image: Any,
    model: str | Model = "auto",
    *,
    init: Any = None,
    box: Sequence[float] | None = None,
    seeds: Any = None,
    roi: Any = None,
    foreground: Foreground = "auto",
    channel_axis: ChannelAxis = "auto",
    spacing: Sequence[float] | None = None,
    smoothness: float = 1.0,
    backend: str | Backend = "auto",
) -> Fit:
    """Segment an image, and keep the statistics of its object and background.

    The arguments are those of `segment`. Any model will do but ``"ambiguous_regions"``, ``"guided"`` and
    one of your own, whose forces can depend on pixels at any distance.
    A Dask array is fitted from a bounded sample.

    Returns
    -------
    Fit
        A model that judges other images by the same criterion.

    Raises
    ------
    ValueError
        If the image shows no object.

    Examples
    --------
    >>> import gpuseg
    >>> statistics = gpuseg.fit(gpuseg.datasets.invisible_object(seed=0)[0])
    >>> image, truth = gpuseg.datasets.invisible_object(seed=1)
    >>> bool((gpuseg.segment(image, statistics).mask == truth).mean() > 0.98)
    True
    """
    settings = check_settings(model, smoothness=smoothness, backend=backend)
    check_bounded(settings.model)
    hints = {"init": init, "box": box, "seeds": seeds, "roi": roi}
    described: dict[str, Any] = {"foreground": foreground, "channel_axis": channel_axis, "spacing": spacing}
    if is_chunked(image):
        from ..chunked.segmentation import fit_chunked

        found = fit_chunked(image, settings, **hints, **described)
    else:
        inputs = check_inputs(image, settings.backend, **hints, **described)
        with settings.backend.device_of(image):
            problem = load(inputs, settings.backend)
            with problem.picture:
                found = find_answer(problem, settings, bounded=True).frozen()
    if found is None:
        raise ValueError("image shows no object, so there is nothing to fit; use one that does")
    return found
