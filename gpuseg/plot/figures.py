"""Figures in matplotlib, which is imported when one is drawn."""

from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.ndimage import find_objects
from skimage.measure import find_contours

from ..api.segmentation import segment
from ..backends.protocol import HostArray
from ..checks import check_integer
from ..engine.progress import State
from ..ops import kernel_density
from ..results.partition import Partition
from ..results.result import Result
from .overlays import REGION_TINT
from .views import (
    OUTLINE_COLOUR,
    REGION_COLOURS,
    View,
    fullest,
    labels_of,
    mask_of,
    views_of,
    with_channels_last,
    with_nan_for_masked,
)

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DENSITY_BINS = 128
_OBJECT_COLOUR = tuple(level / 255 for level in OUTLINE_COLOUR)


def outline(image: Any, result: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the outline of each object or region over a 2D image.

    Parameters
    ----------
    image : array
        With or without channels.
    result : Result, Objects, Partition or array of bool
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    views = views_of(image, result)
    if len(views) > 1:
        raise ValueError("outline() needs a 2D image; for a volume, use slices()")
    ax = ax or _new_axes()
    _draw(views[0], ax)
    return ax


def slices(image: Any, result: Any, *, at: Sequence[int] | None = None) -> "Figure":
    """Draw the outline of each object or region over three orthogonal slices of a volume.

    Parameters
    ----------
    image : array
        With or without channels.
    result : Result, Objects, Partition or array of bool
    at : sequence of 3 int, optional
        The index of the slice across each axis; by default where the object is largest.

    Returns
    -------
    Figure
    """
    views = views_of(image, result, at=at)
    if len(views) == 1:
        raise ValueError("slices() needs a volume; for a 2D image, use outline()")
    figure = _new_panels(len(views))
    for view, ax in zip(views, figure.axes, strict=True):
        _draw(view, ax)
    return figure


def densities(image: Any, result: Any, *, channel: int | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw the density of the image's values in each region, or in the object and in the background.

    Parameters
    ----------
    image : array
        NaN and masked pixels are left out.
    result : Result, Objects, Partition or array of bool
    channel : int, optional
        The channel to show; by default the mean of all.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    labels = labels_of(result)
    pixels = with_nan_for_masked(with_channels_last(image, labels.shape))
    if channel is not None:
        check_integer("channel", channel, -pixels.shape[-1], pixels.shape[-1] - 1)
    values = pixels.mean(axis=-1) if channel is None else pixels[..., channel]
    finite = np.isfinite(values)
    if not finite.any():
        raise ValueError("image has no finite pixel")
    edges = np.histogram_bin_edges(values[finite].astype(float), DENSITY_BINS)
    ax = ax or _new_axes()
    regions: list[tuple[str, HostArray, Any]] = [
        ("object", labels > 0, _OBJECT_COLOUR),
        ("background", labels == 0, "tab:blue"),
    ]
    if isinstance(result, Partition):
        colours = REGION_COLOURS[np.arange(len(result)) % len(REGION_COLOURS)] / 255
        regions = [(f"region {number}", labels == number, colour) for number, colour in enumerate(colours, 1)]
    for name, region, colour in regions:
        if (region & finite).any():
            shares = kernel_density(values, region, bins=DENSITY_BINS, value_range=(edges[0], edges[-1]))
            ax.plot((edges[:-1] + edges[1:]) / 2, shares / np.diff(edges), color=colour, label=name)
    ax.set(xlabel="value", ylabel="density")
    ax.legend()
    return ax


def history(result: Result, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the energy after each outer iteration, with a line for each size of cell.

    Parameters
    ----------
    result : Result
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    ax = ax or _new_axes()
    for cell in dict.fromkeys(step.cell for step in result.history):
        energies = [step.energy if step.cell == cell else np.nan for step in result.history]
        ax.plot(range(1, result.n_iter + 1), energies, marker="o", label=f"cells of {cell}")
    ax.set(xlabel="outer iteration", ylabel="energy")
    ax.locator_params(axis="x", integer=True)
    if result.history:
        ax.legend()
    return ax


def evolution(image: Any, model: Any = "auto", *, interval: float = 200, **options: Any) -> "FuncAnimation":
    """Segment an image, and animate the boundary with a frame for each outer iteration.

    Parameters
    ----------
    image, model, **options
        As in `gpuseg.segment`.
    interval : float
        Milliseconds a frame.

    Returns
    -------
    FuncAnimation
        Its last frame is the result. Call ``save("run.gif")``, or ``to_jshtml()`` in a notebook.
    """
    _pyplot()
    from matplotlib.animation import FuncAnimation

    callback, frames = options.pop("callback", None), {}

    def record(state: State) -> object:
        frames[f"iteration {state.n_iter}"] = np.packbits(mask_of(state))
        return callback and callback(state)

    result = segment(image, model, callback=record, **options)
    final = mask_of(result)
    frames["result"], point = np.packbits(final), fullest(final)
    figure = _new_panels(1 if final.ndim == 2 else 3)

    def show(title: str) -> list[Any]:
        mask = np.unpackbits(frames[title], count=final.size).reshape(final.shape)
        for view, ax in zip(views_of(image, mask, result.spacing, point), figure.axes, strict=True):
            ax.clear()
            _draw(view, ax)
        return [figure.suptitle(title)]

    return FuncAnimation(figure, show, list(frames), interval=interval)


def _draw(view: View, ax: "Axes") -> None:
    from matplotlib.collections import LineCollection

    rows, columns = view.labels.shape
    ax.imshow(view.colours, aspect=view.spacing[0] / view.spacing[1])
    if len(view.palette) > 1:
        tints = np.dstack([view.colour_of(view.labels) / 255, REGION_TINT * (view.labels > 0)])
        ax.imshow(tints, aspect=view.spacing[0] / view.spacing[1], interpolation="nearest")
    if outlines := list(_outlines(view.labels)):
        labels, curves = zip(*outlines, strict=True)
        ax.add_collection(
            LineCollection(curves, colors=view.colour_of(np.array(labels)) / 255, linewidths=1.2)
        )
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    if view.title:
        ax.set_title(view.title)
    ax.set_axis_off()


def _outlines(labels: HostArray) -> Iterator[tuple[int, HostArray]]:
    """Each label with each of its curves of ``(x, y)``. A margin closes them along the image's border."""
    for label, box in enumerate(find_objects(labels), 1):
        for curve in find_contours(np.pad(labels[box] == label, 1), 0.5, "high") if box else ():
            yield label, (curve + [side.start - 1 for side in box])[:, ::-1]


def _new_axes() -> "Axes":
    return _pyplot().subplots(layout="constrained")[1]


def _new_panels(count: int) -> "Figure":
    return _pyplot().subplots(1, count, figsize=(4 * count, 4), layout="constrained")[0]


def _pyplot() -> ModuleType:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("this figure needs matplotlib: pip install 'gpuseg[plot]'") from error
    return pyplot
