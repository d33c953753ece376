"""What the axes of an image layer mean: T for time, Z for depth, C for channels, and then YX."""

from itertools import permutations

from napari.layers import Image

from ..image.layout import MOST_CHANNELS_GUESSED

MEANINGS = {"T": "time", "Z": "depth", "C": "channels"}
NAMES = {"t": "T", "time": "T", "frame": "T", "z": "Z", "depth": "Z", "c": "C", "channel": "C"}


def leading_axes(layer: Image) -> list[int]:
    """Those before the rows and columns, unless they have one entry and so need no meaning."""
    return [axis for axis, size in enumerate(layer.level_shapes[0][:-2]) if size > 1]


def possible_orders(layer: Image) -> list[str]:
    """Each has a letter for each leading axis."""
    return ["".join(order) for order in permutations("ZT" if layer.rgb else "ZTC", len(leading_axes(layer)))]


def likely_order(layer: Image) -> str | None:
    """By the axes' labels. A plain stack is a volume, as napari shows it. None if the user has to say."""
    leading = leading_axes(layer)
    named = [NAMES.get(str(layer.axis_labels[axis]).lower()) for axis in leading]
    fitting = [
        order
        for order in possible_orders(layer)
        if all(name in (letter, None) for name, letter in zip(named, order, strict=True))
    ]
    if len(fitting) == 1:
        return fitting[0]
    return "Z" if named == [None] and layer.level_shapes[0][leading[0]] > MOST_CHANNELS_GUESSED else None


def described(order: str) -> str:
    return ", ".join([*(MEANINGS[letter] for letter in order), "y", "x"])
