"""Redraw the experiments of Rathi et al., "Seeing the unseen: segmenting with distributions"."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from skimage import data, transform

import gpuseg
from gpuseg import datasets

from .drawing import GROUND, OBJECT, Array, Shape, densities, disc, panels, publish, show, trace


def as_printed(bandwidth: float) -> dict[str, Any]:
    """Equations (5) and (7) on 256 grey levels. The paper leaves the curvature's weight to the user."""
    model = gpuseg.Bhattacharyya(bins=256, bandwidth=bandwidth, area_weighted=False)
    return {"model": model, "solver": "level_set", "smoothness": 0.3}


DIRAC, GAUSSIAN = as_printed(bandwidth=0), as_printed(bandwidth=4)
VARIANTS = {
    "(5), Dirac kernel": DIRAC,
    "(5), Gaussian kernel": GAUSSIAN,
    "area-weighted, convex": {"model": "bhattacharyya"},
    "log-likelihood": {"model": "log_likelihood"},
    "mean and variance": {"model": "region_competition"},
}
SCENES = {
    "stripes": datasets.striped_object,
    "two modes": datasets.bimodal_object,
    "mirrored Rayleigh": datasets.invisible_object,
}


def evolution(shape: Shape) -> Figure:
    """Figures 1, 3, 5 and 6: the contour on its way, and the densities at its end."""
    figure, axes = panels(len(SCENES), 4)
    start = disc(shape)
    for row, (name, scene) in zip(axes, SCENES.items(), strict=True):
        image, truth = scene(shape)
        states = trace(image, init=start, **GAUSSIAN)
        show(row[0], image, start, "start", truth)
        for ax, state in zip(row[1:3], (states[0], states[-1]), strict=True):
            show(ax, image, state.mask, f"iteration {state.n_iter}", truth)
        row[0].set_ylabel(name)
        compare_densities(row[3], image, states[-1].mask, truth)
    axes[0, -1].legend(fontsize=8, frameon=False, handlelength=1)
    return figure


def compare_densities(ax: Axes, image: Array, mask: Array, truth: Array) -> None:
    values, inside, outside = densities(image, mask)
    ax.plot(values, inside, color=OBJECT, label="inside")
    ax.plot(values, outside, color=GROUND, label="outside")
    ax.plot(values, np.transpose(densities(image, truth)[1:]), "k:", linewidth=1, label=["true", "_"])
    ax.set_title("final densities", fontsize=10)
    ax.set_yticks([])


def variants(shape: Shape) -> Figure:
    """The printed flow beside its rivals, from a generous start and from a small one."""
    image, truth = datasets.invisible_object(shape)
    figure, axes = panels(2, len(VARIANTS))
    for row, radius in zip(axes, (0.3, 0.1), strict=True):
        start = disc(shape, radius)
        for ax, (name, options) in zip(row, VARIANTS.items(), strict=True):
            show(ax, image, gpuseg.segment(image, init=start, **options).mask, name, truth)
            ax.contour(start, [0.5], colors=GROUND, linewidths=1.4)
    return figure


def samples(shape: Shape) -> Figure:
    """Photographed textures, and a micrograph in the place of figure 2's scan."""
    truth = datasets.silhouette(shape)
    brick, grass, gravel = (
        np.pad(photo, (0, max(shape)), "reflect")[: shape[0], : shape[1]]
        for photo in (data.brick(), data.grass(), data.gravel())
    )
    cell = transform.resize(data.cell()[110:], shape)
    runs = {
        "(5), Gaussian kernel": GAUSSIAN,
        "area-weighted, convex": {"model": "bhattacharyya"},
        "with a filter bank": {"model": gpuseg.Bhattacharyya(features="texture")},
        "mean and variance": {"model": "region_competition"},
    }
    images = {
        "brick on gravel": (np.where(truth, brick, gravel), truth),
        "grass on gravel": (np.where(truth, grass, gravel), truth),
        "cell": (cell, None),
    }
    figure, axes = panels(len(images), len(runs))
    for row, (subject, (image, known)) in zip(axes, images.items(), strict=True):
        for ax, (name, options) in zip(row, runs.items(), strict=True):
            start = None if known is None else disc(shape)
            show(ax, image, gpuseg.segment(image, init=start, **options).mask, name, known)
        row[0].set_ylabel(subject)
    return figure


def main(arguments: Sequence[str] | None = None) -> None:
    publish({"rathi-evolution": evolution, "rathi-variants": variants, "rathi-samples": samples}, arguments)


if __name__ == "__main__":
    main()
