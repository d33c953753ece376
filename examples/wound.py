"""Draw the closing wound of the manual."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage

import gpuseg

from .drawing import GROUND, OBJECT, PANEL_INCHES, Array, Shape, publish, show

FRAMES = 13
SHOWN = (0, 3, 6, 9, 12)


def closing_wound(shape: Shape) -> tuple[Array, Array]:
    """Textured cells close a smooth gap of the same grey, while the lamp dims. Also the true gap."""
    rng, (rows, columns) = np.random.default_rng(0), np.indices(shape) / shape[0]
    depth = abs(columns - 0.7 + 0.04 * np.sin(11 * rows)) + 0.03 * np.sin(7 * rows)
    gap = depth < np.linspace(0.55, -0.04, FRAMES)[:, None, None]
    cells = ndimage.gaussian_filter(rng.normal(0, 0.5, gap.shape), (0, 1, 1))
    lamp = np.linspace(1, 0.6, FRAMES)[:, None, None]
    return lamp * (1 + cells * ~gap) + rng.normal(0, 0.01, gap.shape), gap


def wound(shape: Shape) -> Figure:
    frames, gap = closing_wound(shape)
    stroke = np.zeros(shape, bool)
    stroke[:, shape[1] * 3 // 5 : shape[1] * 4 // 5] = True
    series, alone = gpuseg.segment_series(frames, init=stroke), gpuseg.segment_many(frames)

    figure = Figure(figsize=(PANEL_INCHES * len(SHOWN), 2.4 * PANEL_INCHES), layout="constrained")
    axes = figure.subplot_mosaic([list(map(str, SHOWN)), ["curve"] * len(SHOWN)])
    for frame in SHOWN:
        show(axes[str(frame)], frames[frame], series.mask[frame], f"frame {frame}", None)
    curve = axes["curve"]
    curve.plot(gap.mean((1, 2)), color="0.8", linewidth=6, label="the true gap")
    curve.plot(alone.mask.mean((1, 2)), "s--", color=GROUND, label="each frame alone")
    curve.plot(series.mask.mean((1, 2)), "o-", color=OBJECT, label="segment_series")
    curve.set(xlabel="frame", ylabel="share of the field")
    curve.legend(frameon=False)
    return figure


def main(arguments: Sequence[str] | None = None) -> None:
    publish({"wound": wound}, arguments)


if __name__ == "__main__":
    main()
