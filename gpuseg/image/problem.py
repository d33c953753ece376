"""A picture and what the caller says about it."""

from dataclasses import dataclass, field
from typing import Any

from ..backends.protocol import Array
from .hints import Hints, Window, bind_pixels
from .inputs import Foreground
from .picture import Picture
from .pixels import Pixels


@dataclass(frozen=True, eq=False)
class Problem(Pixels):
    """Its labels are the picture's, with the pixels that hints bind on their side."""

    picture: Picture
    hints: Hints
    foreground: Foreground
    measurements: dict[Any, Any] = field(default_factory=dict)
    """Those that depend on the hints."""


def pose(
    picture: Picture,
    foreground: Foreground = "auto",
    init: Array | None = None,
    box: Window | None = None,
    seeds: Array | None = None,
) -> Problem:
    """Add checked hints to a picture, which can take others later without being measured again."""
    labels, hints = picture.labels, Hints()
    if init is not None or box is not None or seeds is not None:
        labels, hints = bind_pixels(picture, picture.frame.window, init, box, seeds)
    return Problem(picture.backend, labels, picture.spacing, picture.complete, picture, hints, foreground)
