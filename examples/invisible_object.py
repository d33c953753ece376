"""Draw the picture that leads the README: an object that differs from its ground only in distribution."""

from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import gpuseg

from .drawing import GROUND, OBJECT, Array, Shape, densities, publish, show_image, tint

PAPER, INK = "#0d1117", "#e6edf3"
STYLE = {"figure.facecolor": PAPER, "axes.facecolor": PAPER, "text.color": INK, "font.size": 15}


def draw(shape: Shape) -> Figure:
    image, _ = gpuseg.datasets.invisible_object(shape)
    result = gpuseg.segment(image)

    figure = Figure(figsize=(15, 5.3), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.15, h_pad=0.15)
    seen, found, why = figure.subplots(1, 3, width_ratios=(1, 1, 1.3))
    for ax in seen, found:
        show_image(ax, image)
    tint(found, ~result.mask, PAPER, 0.6)
    tint(found, result.mask, OBJECT, 0.4)
    for curve in result.contours():
        found.plot(curve[:, 1], curve[:, 0], color=OBJECT, linewidth=3)
    why.set_box_aspect(1 / 1.3)
    draw_densities(why, image, result.mask)

    titles = "What the eye sees", "What gpuseg finds", "Same mean, same variance"
    for ax, title in zip((seen, found, why), titles, strict=True):
        ax.set_title(title, fontsize=17, pad=12)
        ax.set_axis_off()
    return figure


def draw_densities(ax: Axes, image: Array, mask: Array) -> None:
    values, inside, outside = densities(image, mask)
    for density, colour, name, side in (
        (outside, GROUND, "background", "right"),
        (inside, OBJECT, "object", "left"),
    ):
        ax.fill_between(values, density, color=colour, alpha=0.25, linewidth=0)
        ax.plot(values, density, color=colour, linewidth=3)
        ax.text(values[density.argmax()], 1.04 * density.max(), name, color=colour, ha=side)
    ax.axvline(image.mean(), ymin=0.1, ymax=0.9, color=INK, linestyle=":", linewidth=1.5)
    ax.text(image.mean(), -0.06, "grey value", ha="center")
    ax.set(xlim=(image.mean() - 4 * image.std(), image.mean() + 4 * image.std()), ylim=(-0.07, 0.7))


def main(arguments: Sequence[str] | None = None) -> None:
    with matplotlib.rc_context(STYLE):
        publish({"invisible-object": draw}, arguments)


if __name__ == "__main__":
    main()
