"""Telling the user what went wrong, in one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

_LESS_MEMORY = "narrow the work with --box, or convert the image to Zarr to segment it in blocks"


@contextmanager
def in_one_line(subject: Path | None = None) -> Iterator[None]:
    """Turn what the user can mend into an error without a traceback, which names `subject`."""
    try:
        yield
    except (ValueError, OSError, ImportError, MemoryError) as error:
        message = " ".join(_explain(error).splitlines())
        if subject is not None and not message.startswith(f"{subject}:"):
            message = f"{subject}: {message}"
        raise click.ClickException(message) from error


def _explain(error: Exception) -> str:
    if not isinstance(error, MemoryError):
        return str(error)
    # CuPy and NumPy both say how much they asked for.
    request = f" ({str(error).rstrip('.')})" if str(error) else ""
    if type(error).__module__.startswith("cupy"):
        return f"the GPU ran out of memory{request}; pass --backend numpy, {_LESS_MEMORY}"
    return f"the machine ran out of memory{request}; {_LESS_MEMORY}"
