"""``gpuseg info``."""

import click

from ..backends import backend_faults, select_backend
from .errors import in_one_line


@click.command()
def info() -> None:
    """Say which backends and formats work here, and why not others."""
    from ..io.formats import FORMATS

    click.echo("Backends:")
    for name, fault in backend_faults().items():
        _report(name, fault)
    click.echo("Formats:")
    for found in FORMATS:
        try:
            found.load()
        except ImportError as error:
            _report(found.name, str(error))
        else:
            _report(found.name, None)
    with in_one_line():
        click.echo(f"The default backend is {select_backend('auto').name}.")


def _report(name: str, fault: str | None) -> None:
    click.echo(f"  {name:10}{'works' if fault is None else 'unavailable: ' + ' '.join(fault.split())}")
