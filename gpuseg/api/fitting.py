"""Fitting statistics once, for many images or blocks: `fit`."""

from collections.abc import Sequence
from typing import Any

from ..backends.protocol import Backend
from ..engine.loop import Run
from ..engine.settings import Settings, check_settings
from ..image.arrays import is_chunked
from ..image.inputs import Foreground, Inputs, check_inputs
from ..image.layout import ChannelAxis
from ..image.posing import pose
from ..models import Fit, Model
from ..models.auto import choose_global_model
from ..models.fit import freeze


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

    The arguments are those of `segment`. The model must be a global one: ``"bhattacharyya"``,
    ``"log_likelihood"``, ``"region_competition"`` or ``"chan_vese"``. ``"auto"`` picks among these.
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
    check_global(settings.model)
    hints = {"init": init, "box": box, "seeds": seeds, "roi": roi}
    described: dict[str, Any] = {"foreground": foreground, "channel_axis": channel_axis, "spacing": spacing}
    if is_chunked(image):
        from ..chunked.segmentation import fit_chunked

        found = fit_chunked(image, settings, **hints, **described)
    else:
        found = find_fit(check_inputs(image, settings.backend, **hints, **described), settings)
    if found is None:
        raise ValueError("image shows no object, so there is nothing to fit; use one that does")
    return found


def check_global(model: Model | None) -> None:
    if model is not None and not model.is_global:
        raise ValueError(
            f"model {model!r} has no global statistics to fit; use 'auto', 'bhattacharyya', "
            "'log_likelihood', 'region_competition' or 'chan_vese'"
        )


def find_fit(inputs: Inputs, settings: Settings) -> Fit | None:
    """None if there is no object."""
    with settings.backend.device_of(inputs.original):
        problem = pose(inputs, settings.backend)
        model = settings.model or choose_global_model(problem)
        run = Run(problem, model, settings)
        mask, reason = run.solve()
        return None if reason in ("no object", "hint only") else freeze(model, problem, mask, run.relaxation)
