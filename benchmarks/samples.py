"""The main job on scikit-image's real images: does a backend give NumPy's masks, and how soon?"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from skimage import data

from .cases import Case
from .markdown import duration, table
from .methods import gpuseg_on
from .timing import measure

LEAST_AGREEMENT = 0.99
"""In Dice. Backends round differently, which moves a few pixels at the boundary."""
QUICK_STRIDE = 6


def samples(stride: int) -> Iterator[tuple[str, Case]]:
    """Images that need no download. Their true masks are unknown, and left empty."""
    for name in "coins", "page", "cell", "immunohistochemistry", "retina":
        image = getattr(data, name)()[::stride, ::stride]
        yield name, Case(image, np.zeros(image.shape[:2], bool))
    image = data.astronaut()[::stride, ::stride]
    box = tuple(edge // stride for edge in (340, 275, 512, 512))
    yield "astronaut, from a box", Case(image, np.zeros(image.shape[:2], bool), box=box)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.samples", description=__doc__)
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--quick", action="store_true", help="small images, only to see that it runs")
    options = parser.parse_args(arguments)

    method, rows, differing = gpuseg_on(options.backend, from_host=True), [], []
    for name, case in samples(QUICK_STRIDE if options.quick else 1):
        expected = gpuseg_on("numpy").segment(case)
        mask, seconds, _ = measure(method.prepare(case), method.device, options.quick)
        agreement = replace(case, truth=expected).dice(mask)
        shape = " x ".join(map(str, case.image.shape))
        rows.append([name, shape, f"{expected.mean():.1%}", f"{agreement:.4f}", duration(seconds)])
        if agreement < LEAST_AGREEMENT:
            differing.append(name)
    print(table(["Image", "Shape", "Object", "Dice with NumPy's mask", "Time from host memory"], rows))
    if differing:
        raise SystemExit(f"These masks differ from NumPy's: {', '.join(differing)}")


if __name__ == "__main__":
    main()
