"""What the examples share: their command line, a starting curve, and panels that show masks."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

import gpuseg

Array = NDArray[Any]
Shape = tuple[int, int]

OBJECT, GROUND, AMBIGUOUS = "#ff5a1f", "#1f8fff", "#2fbf71"
PANEL_INCHES = 2.0
GREYS = colormaps["gray"].resampled(32)
"""Noise does not compress, so fewer levels keep the files small."""
SPECKLED = 0.03
"""A mask that changes side between more of its pixels than this would drown in its own outline."""


def publish(drawings: Mapping[str, Callable[[Shape], Figure]], arguments: Sequence[str] | None) -> None:
    """An example's command line: save each drawing under its name."""
    parser = argparse.ArgumentParser(description=f"Draw {', '.join(drawings)}.")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    parser.add_argument("--side", type=int, default=256, help="of the generated images, in pixels")
    options = parser.parse_args(arguments)
    options.output.mkdir(parents=True, exist_ok=True)
    for name, draw in drawings.items():
        _save(draw((options.side, options.side)), options.output / f"{name}.png")


def disc(shape: Shape, radius: float = 0.3) -> Array:
    """A start near the middle. The radius is a share of the image's side."""
    row, column = np.indices(shape)
    return np.hypot(row / shape[0] - 0.55, column / shape[1] - 0.45) < radius


def dice(mask: Array, truth: Array) -> float:
    return 2 * np.count_nonzero(mask & truth) / (np.count_nonzero(mask) + np.count_nonzero(truth))


def trace(image: Array, model: Any, **options: Any) -> list[gpuseg.State]:
    """The state after each iteration of a run."""
    states: list[gpuseg.State] = []
    gpuseg.segment(image, model, callback=states.append, **options)
    return states


def panels(rows: int, columns: int) -> tuple[Figure, Array]:
    figure = Figure(figsize=(PANEL_INCHES * columns, (PANEL_INCHES + 0.4) * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def show_image(ax: Axes, image: Array) -> None:
    low, high = np.percentile(image, (0.5, 99.5))
    ax.imshow(image, GREYS, vmin=low, vmax=high, interpolation="nearest")
    ax.set(xticks=[], yticks=[])


def show(ax: Axes, image: Array, mask: Array, title: str, truth: Array | None) -> None:
    """The image under a mask, with its Dice score if the truth is known."""
    show_image(ax, image)
    if 0 < np.diff(mask).mean() < SPECKLED:
        tint(ax, mask, OBJECT, 0.15)
        ax.contour(mask, [0.5], colors=OBJECT, linewidths=1.2)
    else:
        tint(ax, mask, OBJECT, 0.55)
    ax.set_title(title if truth is None else f"{title}\nDice {dice(mask, truth):.3f}", fontsize=10)


def tint(ax: Axes, mask: Array, colour: str, opacity: float) -> None:
    ax.imshow(mask[..., None] * to_rgba(colour, opacity), interpolation="nearest")


def densities(image: Array, mask: Array) -> tuple[Array, Array, Array]:
    """Grey values, and their density inside and outside the mask."""
    span = np.percentile(image, (0.01, 99.99))
    edges = np.linspace(*span, 129)
    inside, outside = (
        gpuseg.ops.kernel_density(image, side, bins=128, bandwidth=1.5, value_range=span) / np.diff(edges)
        for side in (mask, ~mask)
    )
    return (edges[1:] + edges[:-1]) / 2, inside, outside


def _save(figure: Figure, path: Path) -> None:
    """As a PNG with a palette, a fraction of the size of a full-colour one."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture.quantize(192, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(path, optimize=True)
    print(f"Wrote {path}")
