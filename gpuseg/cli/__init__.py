"""The ``gpuseg`` command. Readers and SciPy are imported late, so that ``--help`` is quick."""

import io
import sys

import click

from .demo import demo
from .info import info
from .segment import segment

__all__ = ["main"]


@click.group(commands=[segment, demo, info], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gpuseg")
def main() -> None:
    """Separate an object from its background by the statistics of the two regions."""
    # A file's name need not be in the terminal's encoding, nor in any.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
