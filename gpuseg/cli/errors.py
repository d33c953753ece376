"""Telling the user what went wrong, in one line."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

_LESS_MEMORY = "narrow the work with --box, or convert the image to Zarr to segment it in blocks"


@contextmanager
def in_one_line(subject: object = None) -> Iterator[None]:
    """Turn an error into one line without a traceback, which names `subject`."""
    try:
        yield
    except click.ClickException:
        raise
    except Exception as error:  # A lazy image is decoded late, and each codec has exceptions of its own.
        message = " ".join(_explain(error).splitlines())
        if subject is not None and not message.startswith((f"{subject}:", f"{subject} ")):
            message = f"{subject}: {message}"
        raise click.ClickException(message) from error


def _explain(error: Exception) -> str:
    notes = getattr(error, "__notes__", [])
    if isinstance(error, ValueError | OSError | ImportError):
        return " ".join([str(error), *notes])
    if not isinstance(error, MemoryError):
        return " ".join([f"{type(error).__name__}: {error}", *notes])
    # CuPy and NumPy both say how much they asked for.
    request = f" ({str(error).rstrip('.')})" if str(error) else ""
    if type(error).__module__.startswith("cupy"):
        return f"the GPU ran out of memory{request}; pass --backend numpy, {_LESS_MEMORY}"
    return f"the machine ran out of memory{request}; {_LESS_MEMORY}"
