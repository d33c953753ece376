"""``gpuseg demo``."""

import time
from pathlib import Path

import click

from .. import datasets, segment
from ..backends import select_backend
from .errors import in_one_line
from .parameters import backend_option


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="demo",
    show_default=True,
    help="The folder for the pictures.",
)
@backend_option
def demo(output: Path, backend: str) -> None:
    """Segment an object that the eye cannot see, and a photograph."""
    import numpy as np
    from skimage import data

    from ..io.pictures import save_picture
    from ..plot.overlays import overlay, side_by_side

    images = {"invisible_object": datasets.invisible_object()[0], "coins": data.coins()}
    with in_one_line():
        # The first use of a backend loads it, which is no part of the time to segment.
        segment(datasets.noisy_object((32, 32))[0], backend=select_backend(backend))
        for name, image in images.items():
            start = time.perf_counter()
            result = segment(image, backend=backend)
            seconds = time.perf_counter() - start
            path = output / f"gpuseg-{name}.png"
            before, after = overlay(image, np.zeros(image.shape, bool)), overlay(image, result)
            save_picture(path, side_by_side([before, after]), overwrite=True)
            click.echo(f"{name}: {seconds:.2f} s on {result.backend}, saved as {path}")
