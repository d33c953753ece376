"""Draw the pictures of the manual's worked tasks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage
from skimage import data, filters

import gpuseg

from .drawing import GROUND, OBJECT, Array, Shape, panels, publish, show, show_image


def scanned_page() -> Array:
    page = np.pad(data.page()[:, :260], 4)
    page[:, 150] = 255
    return page


def dim_and_bright_nuclei(shape: Shape) -> Array:
    rng, (rows, columns) = np.random.default_rng(0), np.indices(shape)
    heights = 8 ** rng.random((shape[0] // 32 + 1, shape[1] // 32 + 1))
    nuclei = (np.hypot(rows % 32 - 16, columns % 32 - 16) < 9) * heights[rows // 32, columns // 32]
    return ndimage.gaussian_filter(nuclei, 1) + rng.normal(0, 0.1, shape)


def uneven_light(shape: Shape) -> Figure:
    figure, axes = panels(2, 4)
    images = scanned_page(), data.coins(), data.microaneurysms(), dim_and_bright_nuclei(shape)
    for (above, below), image in zip(axes.T, images, strict=True):
        result, cut = gpuseg.segment(image), image > filters.threshold_otsu(image)
        show(above, image, cut if (cut == result.mask).mean() > 0.5 else ~cut, "Otsu", None)
        show(below, image, result.mask, f"gpuseg, confidence {result.confidence}", None)
    return figure


def counted_nuclei(shape: Shape) -> Figure:
    figure, ((left, middle, right),) = panels(1, 3)
    image, _ = gpuseg.datasets.nuclei(shape)
    objects = gpuseg.segment(image[..., 0]).objects()
    table = objects.measure(image[..., 1])
    for ax, channel, title in (left, 0, f"{len(objects)} nuclei"), (middle, 1, "The second channel"):
        gpuseg.plot.outline(image[..., channel], objects, ax=ax).set_title(title, fontsize=10)
    colours = np.where(table["intensity_mean"] > 0.5, OBJECT, GROUND)
    right.scatter(table["area"], table["intensity_mean"], 8, colours)
    right.set(xlabel="area", ylabel="second channel")
    return figure


def phase_fractions(shape: Shape) -> Figure:
    figure, ((left, middle, right),) = panels(1, 3)
    image = gpuseg.datasets.grains(shape)[0] + np.linspace(0, 2, shape[1])
    parts = gpuseg.partition(image)
    otsu = np.digitize(smooth := ndimage.gaussian_filter(image, 1), filters.threshold_multiotsu(smooth, 4))
    for ax, picture, title in (left, image, "Under uneven light"), (middle, otsu, "Multi-Otsu"):
        show_image(ax, picture)
        ax.set_title(title, fontsize=10)
    gpuseg.plot.outline(image, parts, ax=right)
    right.set_title(", ".join(f"{share:.0%}" for share in parts.fractions), fontsize=10)
    return figure


def main(arguments: Sequence[str] | None = None) -> None:
    publish(
        {
            "gallery-uneven-light": uneven_light,
            "gallery-nuclei": counted_nuclei,
            "gallery-phases": phase_fractions,
        },
        arguments,
    )


if __name__ == "__main__":
    main()
