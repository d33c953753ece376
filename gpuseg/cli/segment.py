"""``gpuseg segment``: its options, and the way from them to the work."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from ..backends import select_backend
from ..image.inputs import Foreground
from ..io.formats import MASK_SUFFIXES
from ..io.meshes import MESH_SUFFIXES
from ..io.request import MAX_PIXELS
from ..models import MODELS
from ..solvers import SOLVERS
from .errors import in_one_line
from .parameters import NumbersCommand, axis, backend_option, count, numbers
from .settings import Settings

_PATH = click.Path(path_type=Path, readable=False)
_FILE = click.Path(path_type=Path, readable=False, dir_okay=False)
_OF_THE_LIBRARY = ("model", "box", "connected", "foreground", "smoothness", "solver", "max_iter", "backend")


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
@click.option("--objects", is_flag=True, help="Save a label for each object, in place of a mask.")
@click.option("--table", type=_FILE, metavar="FILE.csv", help="Save the measures of all inputs' objects.")
@click.option("--split/--no-split", default=True, help="Part objects that touch.")
@click.option(
    "--min-size",
    type=click.FloatRange(min=0),
    help="The least area or volume of an object, in the file's units. By default only dust is dropped.",
)
@click.option("--mesh", type=_FILE, help=f"Save a volume's surface too: {', '.join(MESH_SUFFIXES)}.")
@click.option("--overlay", is_flag=True, help="Save a picture of the outline too, as NAME.overlay.png.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each image.")
@click.option("--force", is_flag=True, help="Replace outputs that exist.")
@click.option("--resume", is_flag=True, help="Keep the masks that exist, and do the rest.")
@click.option(
    "--stack",
    type=click.Choice(["Z", "T"], case_sensitive=False),
    metavar="Z|T",
    help="Read a folder of numbered files as the slices of a volume, or the frames of a series.",
)
@click.option(
    "--channel",
    "channels",
    multiple=True,
    metavar="NAME|N",
    help="Use only this channel, counted from 0. Repeat it for several.",
)
@click.option(
    "--position",
    "--dataset",
    metavar="NAME|N",
    help="Use only this one of a TIFF's positions or an HDF5 file's datasets, counted from 0.",
)
@click.option(
    "--model",
    type=click.Choice(["auto", *MODELS]),
    default="auto",
    metavar="NAME",
    help=f"What tells the regions apart: {', '.join(MODELS)}.",
)
@click.option(
    "--regions", type=count, metavar="N|auto", help="Divide into so many regions, and save their numbers."
)
@click.option(
    "--keep-region", type=click.IntRange(min=1), metavar="K", help="Take this one of them as the object."
)
@click.option(
    "--features",
    type=click.Choice(["auto", "intensity", "detail", "texture"]),
    default="auto",
    help="Tell regions apart by their values, by those less uneven light, or by their patterns.",
)
@click.option("--save-fit", type=_FILE, help="Fit the first input, judge all by that fit, and save it.")
@click.option("--fit", type=_FILE, help="Judge all inputs by a saved fit.")
@click.option("--independent-frames", is_flag=True, help="Segment each frame of a series on its own.")
@click.option("--box", type=numbers, help="Starts and then stops in array order: TOP LEFT BOTTOM RIGHT.")
@click.option("--init", type=_PATH, help="A rough mask of the object.")
@click.option("--seeds", type=_PATH, help="Strokes on the object, or 1 for object and 2 for background.")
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
@click.option(
    "--scheduler", metavar="ADDRESS", help="A Dask cluster for Zarr or a large stack, in place of threads."
)
@click.option(
    "--max-pixels", type=click.IntRange(min=1), default=MAX_PIXELS, help="Refuse a file that declares more."
)
@click.option("--progress/--no-progress", default=None, help="Show progress. [default: on a terminal]")
def segment(inputs: tuple[Path, ...], progress: bool | None, **given: Any) -> None:
    """Segment images, and save masks that overlay them.

    INPUTS are files in the formats that 'gpuseg info' lists, folders of them, Zarr stores, or folders
    that each hold a DICOM series. Each of --init, --seeds and --roi is one file for all inputs, or a
    folder with a file named after each.

    \b
    Examples:
      gpuseg segment cells.tif -o mask.tif --overlay
      gpuseg segment plate/ -o labels/ --channel DAPI --objects --table nuclei.csv --resume
      gpuseg segment ct/ -o liver.nii.gz --window -100 200 --box 20 90 60 70 330 300
    """
    from .batches import run_batch
    from .fits import with_saved_fit
    from .jobs import plan

    options = {name: given.pop(name) for name in _OF_THE_LIBRARY}
    hints = {name: path for name in ("init", "seeds", "roi") if (path := given.pop(name))}
    with in_one_line():
        shown = sys.stderr.isatty() if progress is None else progress
        settings = with_saved_fit(Settings(options=options, hints=hints, progress=shown, **given))
        settings.check()
        select_backend(options["backend"])
        jobs = plan(inputs, settings)
        failures = run_batch(jobs, settings)
    if failures:
        if len(jobs) > 1:
            click.echo(f"{failures} of {len(jobs)} inputs failed", err=True)
        sys.exit(1)
