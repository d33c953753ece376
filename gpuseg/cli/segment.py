"""``gpuseg segment``: its options, and the way from them to the work."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from ..backends import select_backend
from ..image.inputs import Foreground
from ..io.formats import MASK_SUFFIXES
from ..io.limits import MAX_PIXELS
from ..models import MODELS
from ..solvers import SOLVERS
from .errors import in_one_line
from .jobs import plan
from .parameters import NumbersCommand, axis, backend_option, numbers

_PATH = click.Path(path_type=Path, readable=False)


@click.command(cls=NumbersCommand, context_settings={"show_default": True})
@click.argument("inputs", nargs=-1, required=True, type=_PATH)
@click.option("-o", "--output", required=True, metavar="PATH", help="The mask's file, or a folder for masks.")
@click.option(
    "--format",
    "suffix",
    type=click.Choice([suffix[1:] for suffix in MASK_SUFFIXES], case_sensitive=False),
    metavar="SUFFIX",
    help="The format of masks in a folder, such as tif. By default it follows the input's.",
)
@click.option("--overlay", is_flag=True, help="Save a picture of the outline too, as NAME.overlay.png.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each image.")
@click.option("--force", is_flag=True, help="Replace outputs that exist.")
@click.option(
    "--model",
    type=click.Choice(["auto", *MODELS]),
    default="auto",
    metavar="NAME",
    help=f"What tells the regions apart: {', '.join(MODELS)}.",
)
@click.option("--box", type=numbers, help="Starts and then stops in array order: TOP LEFT BOTTOM RIGHT.")
@click.option("--init", type=_PATH, help="A rough mask of the object.")
@click.option("--seeds", type=_PATH, help="An image of 1 for object, 2 for background and 0 for unknown.")
@click.option("--roi", type=_PATH, help="A mask of the pixels that count.")
@click.option("--connected", is_flag=True, help="Keep to the structures that the hints touch.")
@click.option(
    "--foreground",
    type=click.Choice(get_args(Foreground)),
    default="auto",
    help="Which side is the object when no hint says.",
)
@click.option("--window", type=(float, float), metavar="LOW HIGH", help="Clip values to this range first.")
@click.option("--spacing", type=numbers, help="Pixel sizes in array order, in place of the file's.")
@click.option("--axes", metavar="LETTERS", help="What each axis of the file is, such as TYX, ZYX or ZCYX.")
@click.option("--channel-axis", type=axis, default="auto", help="The file's axis of channels, or none.")
@click.option("--smoothness", type=click.FloatRange(min=0), default=1.0, help="The price of the boundary.")
@click.option("--solver", type=click.Choice(list(SOLVERS)), default="convex", help="How the boundary moves.")
@click.option("--max-iter", type=click.IntRange(min=1), help="A cap on outer iterations.")
@backend_option
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster for Zarr input, in place of threads.")
@click.option(
    "--max-pixels", type=click.IntRange(min=1), default=MAX_PIXELS, help="Refuse a file that declares more."
)
@click.option("--progress/--no-progress", default=None, help="Show progress. [default: on a terminal]")
def segment(
    inputs: tuple[Path, ...],
    output: str,
    suffix: str | None,
    overlay: bool,
    scheduler: str | None,
    progress: bool | None,
    **options: Any,
) -> None:
    """Segment images, and save masks that overlay them.

    INPUTS are PNG, JPEG, BMP, TIFF, NPY, NIfTI or DICOM files, folders of them, or folders that each
    hold a DICOM series. Each of --init, --seeds and --roi is one file for all inputs, or a folder with
    a file named after each. A .zarr input is segmented by blocks into a .zarr output.

    \b
    Examples:
      gpuseg segment cells.tif -o mask.tif --overlay
      gpuseg segment photos/ -o masks/ --json
      gpuseg segment ct/ -o liver.nii.gz --window -100 200 --box 20 90 60 70 330 300
    """
    from .files import Batch
    from .stores import is_store, segment_store

    def take(*names: str) -> dict[str, Any]:
        return {name: options.pop(name) for name in names}

    hints = {name: path for name, path in take("init", "seeds", "roi").items() if path is not None}
    settings = take("axes", "channel_axis", "spacing", "window", "max_pixels", "force", "as_json")
    batch = Batch(options, progress=sys.stderr.isatty() if progress is None else progress, **settings)
    with in_one_line():
        if batch.window is not None and not batch.window[0] < batch.window[1]:
            raise ValueError("--window takes LOW and then a greater HIGH, not a centre and a width")
        select_backend(options["backend"])
        if any(map(is_store, inputs)):
            if suffix or overlay or batch.window or batch.axes:
                raise ValueError("--format, --overlay, --window and --axes do not apply to a Zarr image")
            segment_store(inputs, Path(output), hints, batch, scheduler)
            return
        if scheduler is not None:
            raise ValueError("--scheduler applies only to a Zarr image")
        jobs = plan(inputs, output, hints, suffix=suffix and f".{suffix}", overlay=overlay, force=batch.force)
    if failures := batch.run(jobs):
        if len(jobs) > 1:
            click.echo(f"{failures} of {len(jobs)} inputs failed", err=True)
        sys.exit(1)
