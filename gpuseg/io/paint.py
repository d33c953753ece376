"""Finding the seeds in what a paint program saved."""

import numpy as np

from ..backends.protocol import HostArray, Label

SOFT_TOLERANCE = 0.4
"""A soft brush's stroke may fall short of its colour by this share of the way from the paper."""
CONVENTION = (
    "paint the object in one colour, or the object white and the background black, "
    "or save the values 1 for object and 2 for background"
)
MOST_COVERED = 0.75
MOST_LISTED = 6


def seeds_in(colours: HostArray, opacity: HostArray | None) -> HostArray:
    """Paint of one colour is the object. White with black are the object and the background.

    `colours` has a last axis of channels. `opacity` is given if the paint is on a clear layer.
    """
    white = np.iinfo(colours.dtype).max if colours.dtype.kind == "u" else colours.max()
    if opacity is None:
        paper = _paper(colours, white)
        strength = abs(colours - paper).max(axis=-1)
    else:
        paper, strength = np.full(colours.shape[-1], white / 2, np.float32), opacity
    cores, ridges = _strokes(strength)
    seeds = cores.astype(np.uint8)
    paints, shades = _commonest_first(colours[ridges]), _commonest_first(colours[strength > 0])
    is_soft = len(shades) > len(paints)
    # A picture's shades are not those of a soft brush, which leaves bare paper.
    if is_soft and np.count_nonzero(strength) > MOST_COVERED * strength.size:
        paints, is_soft = shades, False
    if len(paints) < 2 or (is_soft and _alike(paints, paints[0], paper).all()):
        return seeds
    whites, blacks = _alike(paints, white, paper), _alike(paints, 0, paper)
    if not (whites.any() and blacks.any() and (whites | blacks).all()):
        raise ValueError(f"the meaning of its colours {_listed(paints)} is unclear; {CONVENTION}")
    seeds[cores & (colours.mean(axis=-1) < paper.mean())] = Label.BACKGROUND
    return seeds


def _paper(colours: HostArray, white: float) -> HostArray:
    """The commonest colour. Black is the paper, too, if it surrounds a white object that outweighs it."""
    paper = _commonest_first(colours)[0]
    if (paper == white).all():
        rim = np.ones(colours.shape[:-1], bool)
        rim[..., 1:-1, 1:-1] = False
        paper = paper if _commonest_first(colours[rim])[0].any() else np.zeros_like(paper)
    return paper.astype(np.float32)


def _strokes(strength: HostArray) -> tuple[HostArray, HostArray]:
    """Where a stroke has half of its full strength, and where it is at its strongest."""
    from scipy import ndimage

    strokes, count = ndimage.label(strength, np.ones((3,) * strength.ndim))
    peaks = np.zeros(count + 1, strength.dtype)
    np.maximum.at(peaks, strokes[strokes > 0], strength[strokes > 0])
    cores = (strokes > 0) & (strength >= peaks[strokes] / 2)
    return cores, cores & (strength == ndimage.maximum_filter(strength, 3))


def _commonest_first(colours: HostArray) -> HostArray:
    """The distinct colours, as rows. Each is sorted as one string of bytes, which is far quicker."""
    rows = np.ascontiguousarray(colours).reshape(-1, colours.shape[-1])
    distinct, counts = np.unique(rows.view(f"V{rows.strides[0]}"), return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")].view(rows.dtype).reshape(-1, rows.shape[1])


def _alike(paints: HostArray, colour: HostArray | float, paper: HostArray) -> HostArray:
    offsets, offset = paints - paper, colour - paper
    reach = np.maximum(abs(offsets).max(axis=1), abs(offset).max())
    return abs(offsets - offset).max(axis=1) <= SOFT_TOLERANCE * reach


def _listed(paints: HostArray) -> str:
    names = [
        str(paint[0] if len(set(paint)) == 1 else tuple(paint)) for paint in paints[:MOST_LISTED].tolist()
    ]
    return ", ".join(names) + f" and {len(paints) - MOST_LISTED} more" * (len(paints) > MOST_LISTED)
