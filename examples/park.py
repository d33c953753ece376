"""Redraw the experiments of Park, Lee and Hahn on local ambiguous regions."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy import stats
from skimage import data, transform

import gpuseg
from gpuseg import datasets

from .drawing import AMBIGUOUS, GROUND, OBJECT, Array, Shape, disc, panels, publish, show, tint, trace

AS_PRINTED = {"model": "ambiguous_regions", "smoothness": 0}
"""The paper's steps a) to f)."""
MODELS = {
    "region competition": {"model": "region_competition", "smoothness": 0},
    "Chan-Vese": {"model": "chan_vese", "smoothness": 0},
    "steps a) to f)": AS_PRINTED,
    "with smoothness": {"model": "ambiguous_regions"},
    "local Gaussians": {"model": "local_gaussian"},
}
SCENES = {
    "shade": datasets.shaded_object,
    "shade and noise": partial(datasets.shaded_object, noise=0.1),
    "ramp": partial(datasets.shaded_object, ramp=True),
}


def evolution(shape: Shape) -> Figure:
    """Figures 2 to 4: the contour and the ambiguous region, and the Gaussians that define it."""
    image, truth = datasets.shaded_object(shape)
    start = disc(shape)
    states = trace(image, init=start, **AS_PRINTED)
    figure, ((first, *middle, last),) = panels(1, 5)
    show(first, image, start, "start", truth)
    for ax, state in zip(middle, (states[0], states[len(states) // 4], states[-1]), strict=True):
        show(ax, image, state.mask, f"iteration {state.n_iter}", truth)
        tint(ax, state.ambiguous_region, AMBIGUOUS, 0.55)

    mask, region = states[-1].mask, states[-1].ambiguous_region
    counts, edges = np.histogram(image[region], 200, (image.min(), image.max()))
    last.stairs(
        counts > 0, edges, fill=True, color=AMBIGUOUS, alpha=0.3, transform=last.get_xaxis_transform()
    )
    for side, colour in (mask, OBJECT), (~mask, GROUND):
        last.plot(edges, stats.norm.pdf(edges, image[side].mean(), image[side].std()), color=colour)
    last.set_title("final Gaussians, and\nthe ambiguous values", fontsize=10)
    last.set(yticks=[], ylim=(0, None))
    return figure


def models(shape: Shape) -> Figure:
    """Figure 5, and then under conditions that the paper does not try."""
    return side_by_side({name: scene(shape) for name, scene in SCENES.items()}, disc(shape))


def samples(shape: Shape) -> Figure:
    """Unevenly lit photographs in the place of figures 6 and 7, from the automatic start."""
    photos = {"page": data.page()[:, :191], "coins": data.coins()[:, :303]}
    return side_by_side(
        {name: (transform.resize(photo, shape), None) for name, photo in photos.items()}, None
    )


def side_by_side(images: Mapping[str, tuple[Array, Array | None]], start: Array | None) -> Figure:
    figure, axes = panels(len(images), len(MODELS))
    for row, (subject, (image, truth)) in zip(axes, images.items(), strict=True):
        for ax, (name, options) in zip(row, MODELS.items(), strict=True):
            show(ax, image, gpuseg.segment(image, init=start, **options).mask, name, truth)
        row[0].set_ylabel(subject)
    return figure


def main(arguments: Sequence[str] | None = None) -> None:
    publish({"park-evolution": evolution, "park-models": models, "park-samples": samples}, arguments)


if __name__ == "__main__":
    main()
