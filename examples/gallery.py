"""Draw the pictures of the manual's worked tasks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage
from skimage import data, filters

import gpuseg

from .drawing import Array, Shape, panels, publish, show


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


def main(arguments: Sequence[str] | None = None) -> None:
    publish({"gallery-uneven-light": uneven_light}, arguments)


if __name__ == "__main__":
    main()
